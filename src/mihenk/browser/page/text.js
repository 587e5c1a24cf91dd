// The words of a document, in reading order. `innerText` would leave out shadow roots and fields.
// This file is one expression, which is evaluated when it is needed.

() => {
  const passwords = [];
  const childrenOf = node => {
    const assigned = node.assignedNodes?.({ flatten: true });
    return assigned?.length ? assigned : [...(node.shadowRoot ?? node).childNodes];
  };
  const textOf = node => {
    if (node.nodeType === Node.TEXT_NODE) return node.data.replace(/\s+/g, ' ');
    if (node.nodeType !== Node.ELEMENT_NODE) return '';
    if (node.type === 'password' && node.value) passwords.push(node.value);
    const { display, visibility } = getComputedStyle(node);
    if (display !== 'contents' && !node.checkVisibility()) return '';
    if (node.localName === 'br') return '\n';
    const isTyped = node.matches('textarea, input:not([type=password], [type=checkbox], [type=radio])');
    const shown = childrenOf(node).filter(child => visibility === 'visible' || child.children);
    const inner = isTyped
      ? ` ${node.value} `
      : (node.selectedOptions?.[0]?.label ?? shown.map(textOf).join(''));
    if (display === 'table-cell') return `${inner.trim()}\t`;
    return /^(inline|contents|ruby)/.test(display) ? inner : `\n${inner}\n`;
  };
  const text = document.body ? textOf(document.body) : '';
  return { text: text.replace(/ +/g, ' ').replace(/\s*\n\s*/g, '\n').trim(), passwords };
}
