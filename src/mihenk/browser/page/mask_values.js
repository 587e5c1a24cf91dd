// Keeps secrets, and the caret, which blinks in real time, out of every picture.

const MASK_STYLE = `
  * { caret-color: transparent !important }
  ::highlight(mihenk) { color: #888; fill: #888; background: #888; text-shadow: none }`;
const maskSheets = new WeakMap();
let maskedFields = [];

function addMaskStyle(root) {
  if (!maskSheets.has(root)) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(MASK_STYLE);
    maskSheets.set(root, sheet);
  }
  const sheet = maskSheets.get(root);
  if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
}

/** The ranges that match, in text that may be spread over several nodes. */
function* rangesOf(pattern, root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const starts = [];
  let text = '';
  while (walker.nextNode()) {
    starts.push([walker.currentNode, text.length]);
    text += walker.currentNode.data;
  }
  for (const { 0: found, index } of text.matchAll(pattern)) {
    const [first, firstStart] = starts.findLast(([, start]) => start <= index);
    const [last, lastStart] = starts.findLast(([, start]) => start < index + found.length);
    const range = first.ownerDocument.createRange();
    range.setStart(first, index - firstStart);
    range.setEnd(last, index + found.length - lastStart);
    yield range;
  }
}

const WITHIN_A_LINE = new Set(['a', 'b', 'code', 'em', 'i', 'kbd', 'mark', 'samp', 'small', 'span', 'strong']);
const linesRead = new Set();

/** By tag names, since asking for every element's style in every frame would be slow. */
function roughText(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  const tag = node.localName;
  if (tag === 'script' || tag === 'style' || node.type === 'password' || node.type === 'hidden') return '';
  if (tag === 'input' || tag === 'textarea') return `\n${node.labels?.[0]?.textContent.trim() ?? node.name}: ${node.value}\n`;
  let text = '';
  for (const child of node.childNodes) text += roughText(child);
  return WITHIN_A_LINE.has(tag) ? text : tag === 'td' || tag === 'th' ? `${text}\t` : `\n${text}\n`;
}

/** The lines that no earlier picture held, each after the one that may say what it is. */
function unreadText() {
  const lines = roots().map(roughText).join('\n').split('\n').map(line => line.trim()).filter(Boolean);
  const unread = lines.filter((line, index) => !linesRead.has(line) || !linesRead.has(lines[index + 1] ?? line));
  unread.forEach(line => linesRead.add(line));
  return unread.join('\n');
}

/** Gives the text that is new, in which the caller may find more to mask. */
api.maskValues = source => {
  roots().forEach(addMaskStyle);
  if (source) maskMatches(new RegExp(source, 'gi'));
  return unreadText();
};

function maskMatches(pattern) {
  maskedFields.splice(0).forEach(animation => animation.cancel());
  for (const root of roots()) {
    // A highlight does not reach the text of these.
    for (const field of root.querySelectorAll('input, textarea, select, img')) {
      const shown = [field.value, field.placeholder, field.textContent, !field.naturalWidth && field.alt];
      if (shown.join('\n').search(pattern) < 0) continue;
      const grey = { filter: 'contrast(0)', backgroundColor: '#888' };
      maskedFields.push(field.animate([grey, grey], { fill: 'both' }));
    }
  }
  CSS.highlights.set('mihenk', new Highlight(...roots().flatMap(root => [...rangesOf(pattern, root)])));
}
