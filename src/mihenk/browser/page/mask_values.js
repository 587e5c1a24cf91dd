// Keeps login values, and the caret, which blinks in real time, out of every picture.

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

api.maskValues = source => {
  roots().forEach(addMaskStyle);
  if (!source) return;
  const pattern = new RegExp(source, 'gi');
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
};
