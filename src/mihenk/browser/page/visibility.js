// Where a check's elements are, and hiding or marking them to learn what they paint.
//
// A subject is one element, or one occurrence of some words. It is held under a key, by which
// Python can then have it restyled or scrolled to.

const MOST_PARTS = 300;
const MOST_SUBJECTS = 200;
const LEAST_IN_VIEW = 0.5;
const REPLACED = 'img, svg, canvas, video, iframe, embed, object, progress, meter, input, select';
const subjects = new Map();

/** As they are drawn: through shadow roots and slots. */
function drawnChildren(element) {
  const assigned = element.assignedNodes?.() ?? [];
  return assigned.length ? assigned : [...(element.shadowRoot ?? element).childNodes];
}

/** The element and its descendants, which may lie outside it or show when it does not. */
function partsOf(element) {
  const parts = [element];
  for (let next = 0; next < parts.length && parts.length < MOST_PARTS; next++) {
    if (parts[next].matches(REPLACED)) continue;
    parts.push(...drawnChildren(parts[next]).filter(node => node instanceof Element).slice(0, MOST_PARTS));
  }
  return parts;
}

const hasNoBox = element => getComputedStyle(element).display === 'contents';
const boxOwner = element => [...lineage(element)].find(one => !hasNoBox(one)) ?? element;

function rectsOfText(node, start = 0, end = node.length) {
  const range = new Range();
  range.setStart(node, start);
  range.setEnd(node, end);
  return [...range.getClientRects()].filter(hasArea);
}

/** Whether the text that lies directly in an element is displayed. */
function displaysText(element) {
  const { visibility, contentVisibility } = getComputedStyle(element);
  const isFolded = contentVisibility === 'hidden' || element.matches('details:not([open])');
  return visibility === 'visible' && !isFolded && boxOwner(element).checkVisibility({ opacityProperty: true });
}

function hasSurface(style) {
  return (
    style.backgroundColor !== 'rgba(0, 0, 0, 0)' ||
    style.backgroundImage !== 'none' ||
    style.boxShadow !== 'none' ||
    style.borderWidth !== '0px'
  );
}

const generatedStyles = element =>
  ['::before', '::after']
    .map(pseudo => [pseudo, getComputedStyle(element, pseudo)])
    .filter(([, { content, display }]) => !['none', 'normal'].includes(content) && display !== 'none');

/** The rectangles of an element and its descendants, each with what clips it and whether it draws. */
function* piecesOf(element, layout) {
  for (const part of partsOf(element)) {
    if (displaysText(part)) {
      for (const node of drawnChildren(part).filter(one => one instanceof Text && one.data.trim())) {
        for (const rect of rectsOfText(node)) yield { part, rect, clippers: layout.inside(part), draws: true };
      }
    }
    if (!isDisplayed(part)) continue;
    const draws = part.matches(REPLACED) || hasSurface(getComputedStyle(part));
    for (const rect of [...part.getClientRects()].filter(hasArea)) {
      yield { part, rect, clippers: layout.around(part), draws };
    }
  }
}

/** How much of its bounding box a marked element is sure to fill. */
function fillOf(element) {
  const styles = [...lineage(element)].map(one => getComputedStyle(one));
  if (element.ownerSVGElement || styles.some(style => style.maskImage !== 'none')) return 0;
  if (styles[0].clipPath !== 'none') return 0;
  const isTurned = style => style.rotate !== 'none' || Math.abs(new DOMMatrix(style.transform).b) > 0.01;
  return (styles.some(isTurned) ? 0.5 : 1) * (styles[0].borderRadius.includes('%') ? 0.78 : 1);
}

const opacityOf = element => [...lineage(element)].reduce((all, one) => all * getComputedStyle(one).opacity, 1);

function whyNotDisplayed(element, host) {
  if (!host.displayed || !boxOwner(element).checkVisibility({ visibilityProperty: true })) return 'not displayed';
  return opacityOf(element) ? 'of no size' : 'transparent';
}

/** Why a rectangle is not in view, or not enough of it. */
function whyOutOfView(rect, clippers, layout) {
  const barrier = barrierTo(rect, clippers);
  const { clipper, scrolls } = barrier ? { clipper: barrier } : shareInView(rect, clippers);
  if (!scrolls) return clipper?.element ? { state: 'clipped', by: describe(clipper.element) } : { state: 'off screen' };
  const panel = clipper.element ?? document.scrollingElement;
  const { from, to } = clipper.axes[1];
  const isSideways = rect.top >= from && rect.bottom <= to;
  const offset = Math.max(0, Math.round(panel.scrollTop + rect.top - from - (to - from) / 3));
  const isOwn = window === window.top && !isSideways;
  return { state: 'scrolled away', by: clipper.element ? describe(panel) : '', scroll: isOwn ? offset : null };
}

const isBrokenImage = element => element.matches('img') && element.complete && Boolean(element.currentSrc) && !element.naturalWidth;

function examine(element, layout) {
  // What the element clips of its own content is no part of it.
  const own = new Set(partsOf(element));
  const all = layout.host.displayed ? [...piecesOf(element, layout)] : [];
  const pieces = all
    .map(piece => ({ ...piece, rect: clipped(piece.rect, piece.clippers.filter(one => own.has(one.element))) }))
    .filter(({ rect }) => areaOf(rect) > 1);
  if (!pieces.length) return { state: all.length ? 'clipped' : whyNotDisplayed(element, layout.host) };
  const drawn = pieces.some(piece => piece.draws) ? pieces.filter(piece => piece.draws) : pieces;
  const inView = piece => clipped(piece.rect, piece.clippers);
  const shown = drawn.filter(piece => hasArea(inView(piece)));
  const reachable = drawn.filter(({ rect, clippers }) => !barrierTo(rect, clippers));
  const largest = [shown, reachable, drawn]
    .find(some => some.length)
    .reduce((best, piece) => (areaOf(piece.rect) > areaOf(best.rect) ? piece : best));
  // Something that it holds far out of reach, such as a skip link, does not count against it.
  const hull = hullOf((reachable.length ? reachable : drawn).map(piece => piece.rect));
  const share = shown.length ? shareInView(hull, largest.clippers).share : 0;
  return {
    ...(share < LEAST_IN_VIEW ? whyOutOfView(hull, largest.clippers, layout) : { state: 'in view' }),
    share,
    reachable: reachable.length > 0,
    area: pieces.map(inView).filter(hasArea).map(rect => layout.box(rect)),
    body: shown.map(piece => layout.box(inView(piece))),
    broken: drawn.every(piece => isBrokenImage(piece.part)),
    fill: largest.draws ? fillOf(largest.part) : 0,
    opacity: opacityOf(largest.part),
    spills: [...own].some(part => getComputedStyle(part).boxShadow !== 'none' || generatedStyles(part).length > 0),
  };
}

/** A generated box, such as a spinner's ring, may be all that an element of no size shows. */
function examineGenerated(element, layout) {
  if (!layout.host.displayed || !isDisplayed(element) || !generatedStyles(element).length) return null;
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const near = { left: left - 100, top: top - 100, right: right + 100, bottom: bottom + 100 };
  const rect = clipped(near, layout.inside(element));
  const area = [layout.box(rect)];
  return hasArea(rect) ? { state: 'in view', share: 1, reachable: true, area, body: area } : null;
}

const LONGEST_BLINK = 3000;

/** Whatever a person would see in a moment, or by scrolling. True if the picture may have changed. */
api.drawEverything = () => [drawSkipped(), showBlinking()].includes(true);

/** Under `content-visibility: auto`, the browser lays out only what is near the screen. */
function drawSkipped() {
  const lazy = select('*').filter(element => getComputedStyle(element).contentVisibility === 'auto');
  const drawn = { contentVisibility: 'visible' };
  for (const element of lazy) element.animate([drawn, drawn], { fill: 'both' });
  return lazy.length > 0;
}

/** At its brightest, whichever moment the recording ended on. */
function showBlinking() {
  const blinks = animation =>
    isEndless(animation) &&
    animation.effect.getComputedTiming().duration <= LONGEST_BLINK &&
    animation.effect.getKeyframes().some(keyframe => 'opacity' in keyframe || 'visibility' in keyframe);
  const blinking = runningAnimations().filter(blinks);
  for (const animation of blinking) {
    const { target, pseudoElement } = animation.effect;
    const strengthAt = time => {
      animation.currentTime = time;
      const { opacity, visibility } = getComputedStyle(target, pseudoElement);
      return visibility === 'visible' ? Number(opacity) : 0;
    };
    const step = animation.effect.getComputedTiming().duration / 8;
    const times = Array.from({ length: 16 }, (_, index) => animation.currentTime + index * step);
    animation.currentTime = times.reduce((best, time) => (strengthAt(time) > strengthAt(best) ? time : best));
  }
  return blinking.length > 0;
}

/** Of very many, those in the viewport come first. */
api.elementSubjects = (elements, host, key) => {
  const layout = new Layout(host);
  const rank = element => (inViewport(element.getBoundingClientRect()) ? 0 : 2) + (isDisplayed(element) ? 0 : 3);
  const ranked = elements.map(element => [rank(element), element]).sort(([a], [b]) => a - b);
  return ranked.slice(0, MOST_SUBJECTS).map(([, element], index) => {
    const found = examine(element, layout);
    subjects.set(`${key} ${index}`, { element });
    const generated = found.state === 'of no size' && examineGenerated(element, layout);
    return { key: `${key} ${index}`, element: describe(element), ...(generated || found) };
  });
};

/** Each element's state as `count` sees it: covered or scrolled away, it is still displayed. */
api.displayStates = (elements, host, key) => {
  subjects.set(key, { element: elements.at(-1) });
  const layout = new Layout(host);
  const stateOf = element => {
    const rect = element.getBoundingClientRect();
    if (isDisplayed(element) && isBrokenImage(element)) return 'not loaded';
    if (host.displayed && isDisplayed(element) && areaOf(rect) > 1 && !barrierTo(rect, layout.around(element))) return '';
    const { state, reachable } = examine(element, layout);
    return reachable ? '' : state;
  };
  // A styled checkbox is drawn by its label, and a closed list by its control.
  const standIns = element => {
    if (element.matches('option, optgroup')) return element.hidden ? [] : [element.closest('select')].filter(Boolean);
    if (!element.matches('input:is([type=checkbox], [type=radio])')) return [];
    return [...element.labels, ...(element.checkVisibility({ visibilityProperty: true }) ? [parentOf(element)] : [])];
  };
  return elements.map(element => (standIns(element).some(other => !stateOf(other)) ? '' : stateOf(element)));
};

api.matches = (elements, host) => {
  const layout = new Layout(host);
  const parts = (host.displayed ? elements : [])
    .flatMap(element => (hasArea(element.getBoundingClientRect()) ? [element] : partsOf(element)))
    .filter(part => part.checkVisibility({ opacityProperty: true }))
    .map(part => [part.getBoundingClientRect(), layout.around(part)]);
  const rects = parts.map(part => clipped(...part)).filter(hasArea);
  return {
    matches: elements.length,
    reachable: parts.some(part => !barrierTo(...part)),
    boxes: rects.slice(0, MOST_PARTS).map(rect => layout.box(rect)),
  };
};

/** Whether one of the elements has the focus, and what in this frame has it. */
api.focusAmong = (elements, host, key) => {
  const chain = [];
  for (let one = host.focused && document.activeElement; one; one = one.shadowRoot?.activeElement) chain.push(one);
  const holder = chain.at(-1);
  if (!holder) return { matches: elements.length, has: false, holder: '' };
  subjects.set(key, { element: holder });
  const name = holder.ariaLabel || holder.name || holder.placeholder || (holder.matches('a, button') && holder.innerText);
  return {
    matches: elements.length,
    has: chain.some(one => elements.includes(one)),
    holder: holder === document.body ? '' : describe(holder),
    name: typeof name === 'string' ? name : '',
  };
};
