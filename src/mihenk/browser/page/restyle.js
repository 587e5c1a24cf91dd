// Changing how the checks' subjects look, or scrolling to one, for the length of a screenshot.

// An animation restyles an element without a mutation, a transition or a layout that the page
// could notice. The mask and the shadow are for an opacity or a background marked !important.
const MARK = '#f0f';
const HIDDEN = { opacity: 0, maskImage: 'linear-gradient(transparent, transparent)' };
const MARKED = { backgroundColor: MARK, boxShadow: `inset 0 0 0 2000px ${MARK}` };
const INVERTED = { backgroundColor: '#0f0', filter: 'invert(1)' };
const NO_INK = '-webkit-text-fill-color: transparent !important; -webkit-text-stroke-color: transparent !important';
const undoes = [];

function restyle(elements, style) {
  for (const element of elements) {
    const animation = element.animate([style, style], { fill: 'both' });
    undoes.push(() => animation.cancel());
  }
}

function addRule(root, rule) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(rule);
  root.adoptedStyleSheets.push(sheet);
  undoes.push(() => root.adoptedStyleSheets.splice(root.adoptedStyleSheets.indexOf(sheet), 1));
}

function pathTo(element) {
  if (element === document.documentElement) return ':root';
  const place = [...element.parentNode.children].indexOf(element) + 1;
  return `${element.parentElement ? pathTo(element.parentElement) : ':host'} > :nth-child(${place})`;
}

function withBoxes(element) {
  if (!hasNoBox(element)) return [element];
  const children = drawnChildren(element);
  const hasText = children.some(node => node instanceof Text && node.data.trim());
  return hasText ? [boxOwner(element)] : children.filter(node => node instanceof Element).flatMap(withBoxes);
}

function restyleWords(spans, marked) {
  const ranges = [];
  for (const { node, element, pseudo, start, end } of spans) {
    if (node) ranges.push(new StaticRange({ startContainer: node, startOffset: start, endContainer: node, endOffset: end }));
    // A highlight reaches neither a field's value nor generated text.
    else if (marked) restyle([element], MARKED);
    else addRule(element.getRootNode(), `${pathTo(element)}${pseudo ?? ''} { ${NO_INK} }`);
    // Letters that are filled with a background have no colour to take away.
    const filled = [...lineage(element)].find(one => getComputedStyle(one).backgroundClip.includes('text'));
    if (filled && !marked) restyle([filled], HIDDEN);
    if (element instanceof SVGElement) restyle([element], { fillOpacity: 0, strokeOpacity: 0 });
  }
  const style = `color: transparent; fill: transparent; ${NO_INK}; background: ${marked ? MARK : 'transparent'}`;
  for (const root of new Set([document, ...spans.map(({ element }) => element.getRootNode())])) {
    addRule(root, `::highlight(mihenk-words) { ${style} }`);
  }
  CSS.highlights.set('mihenk-words', new Highlight(...ranges));
  undoes.push(() => CSS.highlights.delete('mihenk-words'));
}

api.restore = () => undoes.splice(0).forEach(undo => undo());

/** Take the subjects out of the picture, or fill them to show how much of them is covered. */
api.restyle = (keys, marked) => {
  api.restore();
  const chosen = keys.map(key => subjects.get(key));
  const spans = chosen.flatMap(subject => subject.spans ?? []);
  if (spans.length) restyleWords(spans, marked);
  for (const { element } of chosen.filter(subject => !subject.spans)) {
    if (!marked) restyle(withBoxes(element), HIDDEN);
    else for (const part of partsOf(element)) restyle([part], part.matches(REPLACED) ? INVERTED : MARKED);
  }
};

api.hide = elements => {
  const isNear = element => {
    const rect = element.getBoundingClientRect();
    return inViewport(rect) || !hasArea(rect);
  };
  restyle(elements.flatMap(withBoxes).filter(isNear), HIDDEN);
};

let heldVideos = [];

/** A video plays in real time, and what it changed would pass for a subject's paint. */
api.holdVideos = held => {
  for (const [video, rate] of heldVideos) video.playbackRate = rate;
  heldVideos = held ? select('video').filter(video => !video.paused).map(video => [video, video.playbackRate]) : [];
  for (const [video] of heldVideos) video.playbackRate = 0;
  return heldVideos.length > 0;
};

/** Until the next picture for the evidence, which masks them again. */
api.unmaskValues = () => {
  CSS.highlights.delete('mihenk');
  maskedFields.splice(0).forEach(animation => animation.cancel());
};

let scrollOffsets = [];

api.noteScrolling = () => {
  api.muteScrolling(true);
  const panels = select('*').filter(one => one.scrollHeight > one.clientHeight || one.scrollWidth > one.clientWidth);
  scrollOffsets = [document.scrollingElement, ...panels].filter(Boolean).map(one => [one, one.scrollLeft, one.scrollTop]);
};

api.scrollBack = () => {
  for (const [panel, left, top] of scrollOffsets.splice(0)) panel.scrollTo({ left, top, behavior: 'instant' });
};

/** To the subject or, if that is out of reach, to the nearest thing round it. False if no need. */
api.scrollToSubject = (key, host, always) => {
  const layout = new Layout(host);
  const { element, spans } = subjects.get(key);
  const isReachable = one => hasArea(one.getBoundingClientRect()) && !barrierTo(one.getBoundingClientRect(), layout.around(one));
  const target = [...lineage(element)].find(isReachable);
  if (!target) return false;
  const { node, start, end } = (target === element && spans?.[0]) || {};
  const place = () => (node && rectsOfText(node, start, end)[0]) ?? target.getBoundingClientRect();
  if (!always && shareInView(place(), layout.around(target)).share === 1) return false;
  target.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
  if (node && !inViewport(place())) scrollBy({ top: place().top - innerHeight / 2, behavior: 'instant' });
  return true;
};

/** In a sandbox that allows none, no timer or frame ever calls back. */
const runsScripts = () => !matchMedia('(scripting: none)').matches;

/** Scroll events come with the next frame. */
api.unmuteOnceDrawn = async () => {
  if (runsScripts()) await within(300, new Promise(real.requestAnimationFrame));
  api.muteScrolling(false);
};
