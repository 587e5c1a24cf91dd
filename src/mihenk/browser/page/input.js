// Where a step clicks, and what it scrolls.

let chosenScroller = null;

const scrollRange = element => element.scrollHeight - element.clientHeight;
const pageScroller = () => document.scrollingElement ?? document.documentElement;

/** The page itself or, in an application shell, its largest scrolling panel. */
function findScroller(wanted = innerHeight / 2) {
  const page = pageScroller();
  if (scrollRange(page) >= wanted) return page;
  const weight = element => areaInViewport(element) * Math.min(scrollRange(element), wanted);
  const panels = select('*').filter(
    element => scrollRange(element) > 1 && /auto|scroll/.test(getComputedStyle(element).overflowY),
  );
  return panels.reduce((best, panel) => (weight(panel) > weight(best) ? panel : best), page);
}

/** The one that was scrolled last, or its successor if the page has replaced it. */
function scroller() {
  if (chosenScroller && !(chosenScroller.isConnected && chosenScroller.checkVisibility())) {
    chosenScroller = findScroller();
  }
  return chosenScroller ?? pageScroller();
}

api.scroll = top => {
  if (top > 0) chosenScroller = findScroller(top);
  scroller().scrollTo({ top, behavior: 'instant' });
  return api.scrolling();
};

// While it is pictured at other offsets, the page may not be told: that would close an open menu.
let isMuted = false;
for (const name of ['scroll', 'scrollend']) {
  addEventListener(name, event => isMuted && event.stopImmediatePropagation(), true);
}
api.muteScrolling = muted => {
  isMuted = muted;
};
api.scrollInstantly = top => scroller().scrollTo({ top, behavior: 'instant' });

api.scrolling = () => {
  const element = scroller();
  const isPage = element === pageScroller();
  return {
    element: isPage ? 'the page' : describe(element),
    offset: element.scrollTop,
    reach: scrollRange(element),
    height: element.clientHeight,
  };
};

// A phone's screen may show only a part of the viewport that boxes are measured in.
function shownPart() {
  const { offsetLeft, offsetTop, width, height } = visualViewport;
  return window === top ? [offsetLeft, offsetTop, width, height] : [0, 0, innerWidth, innerHeight];
}

/** Where the page's own coordinates begin on the screen, and how they are scaled. */
api.screenOrigin = () => {
  const { offsetLeft, offsetTop, scale } = visualViewport;
  return [-offsetLeft * scale, -offsetTop * scale, scale];
};

/** What keeps a pointer at this point from landing on the element, if anything. */
function obstacleAt(element, point) {
  const hit = element.getRootNode().elementFromPoint(...point);
  if (!hit) return 'is outside the viewport';
  const lands = [...lineage(hit)].includes(element) || hit.closest('label')?.control === element;
  // Slotted text is hit as its host.
  const isSlotted = hit === element.getRootNode().host && element.querySelector('slot');
  // An icon or a caption often lets the pointer through to the control that holds it.
  const isIcon = getComputedStyle(element).pointerEvents === 'none' && hit !== element;
  const passes = isIcon && hit.contains(element) && hit.closest('a, button, label');
  return lands || isSlotted || passes ? null : `is covered by ${describe(hit)}`;
}

function* candidatePoints(element, at) {
  const [x, y, width, height] = shownPart();
  const whole = element.getBoundingClientRect();
  const isDrawnOn = element.matches('canvas, :has(canvas)'); // so more changes there than a hover style
  const rects = at ? [new DOMRect(whole.x + at[0], whole.y + at[1], 0.01, 0.01)] : element.getClientRects();
  for (const rect of rects) {
    const [left, top] = [Math.max(rect.left, x), Math.max(rect.top, y)];
    const [right, bottom] = [Math.min(rect.right, x + width), Math.min(rect.bottom, y + height)];
    if (right <= left || bottom <= top) continue;
    for (const share of [0.5, 0.15, 0.85]) {
      const point = [left + (right - left) * share, top + (bottom - top) * share];
      yield { point, box: asBox(isDrawnOn ? new DOMRect() : at ? whole : rect) };
    }
  }
}

/** A point at which the pointer would land on the element, or else what is in the way. */
api.aim = (element, at, mayBeCovered) => {
  let obstacle = 'is outside the viewport';
  for (const aim of candidatePoints(element, at)) {
    obstacle = mayBeCovered ? null : obstacleAt(element, aim.point);
    if (!obstacle) return aim;
  }
  return { obstacle };
};

/** Where a frame's own coordinates begin in its parent's, and how they are scaled. */
api.frameOrigin = frame => {
  const [rect, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  const scale = rect.width / frame.offsetWidth || 0;
  const x = rect.x + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale;
  const y = rect.y + (frame.clientTop + parseFloat(style.paddingTop)) * scale;
  return [x, y, scale, areaInViewport(frame) / (innerWidth * innerHeight)];
};
api.obstacleAt = obstacleAt;

api.bringIntoView = (element, at) => {
  element.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
  const y = at ? element.getBoundingClientRect().y + at[1] : 0;
  if (y < 0 || y >= innerHeight) scroller().scrollBy({ top: y - innerHeight / 2, behavior: 'instant' });
};

/** To the browser, only a component that takes part in forms can be disabled. */
api.isDisabledComponent = element => element.localName.includes('-') && element.disabled === true;

const fieldOf = element => (element.matches('label') && element.control) || element;

/** Why a step of this kind cannot be done to the field, if it cannot. */
api.fieldObstacle = (element, kind, choices) => {
  const field = fieldOf(element);
  if (field.matches('select') && kind !== 'type') {
    const tidy = text => text.trim().replace(/\s+/g, ' ');
    for (const choice of choices) {
      const option = [...field.options].find(one => one.value === choice || tidy(one.label) === tidy(choice));
      if (!option) return `has no option "${choice}"`;
      if (option.matches(':disabled')) return `has its option "${choice}" disabled`;
    }
    return choices.length > 1 && !field.multiple ? 'takes only one option' : null;
  }
  if (kind === 'select') return `is ${describe(field)}, not a <select>`;
  if (field.readOnly || field.ariaReadOnly === 'true') return 'is read-only';
  const takesText = field.matches('input, textarea') || field.isContentEditable;
  return takesText || kind === 'type' ? null : `is ${describe(field)}, which takes no text`;
};
api.isSelect = element => fieldOf(element).matches('select');
api.isFileInput = element => fieldOf(element).matches('input[type=file]');

/** Focus it with the caret after its text, unless the caret is already there. True if it has focus. */
api.focusToType = element => {
  const field = fieldOf(element);
  const hasFocus = () => field.matches(':focus-within, body');
  if (hasFocus()) return true;
  field.focus({ preventScroll: true });
  if (hasFocus()) getSelection().modify('move', 'forward', 'documentboundary');
  return hasFocus();
};
