// Where a check's elements are, and hiding or marking them to learn what they paint.

const MOST_PARTS = 300;

const partsOf = element => [element, ...element.querySelectorAll(':not(svg *)')].slice(0, MOST_PARTS);
const hasArea = ({ width, height }) => width > 0 && height > 0;

/** What is left of an element's rectangle inside the panel that scrolls it. */
function rectInScroller(element) {
  const rect = element.getBoundingClientRect();
  const panel = scroller();
  if (panel === pageScroller() || !panel.contains(element)) return rect;
  const frame = panel.getBoundingClientRect();
  const [left, top] = [Math.max(rect.left, frame.left), Math.max(rect.top, frame.top)];
  const [right, bottom] = [Math.min(rect.right, frame.right), Math.min(rect.bottom, frame.bottom)];
  return new DOMRect(left, top, right - left, bottom - top);
}

/** `deep` adds the descendants, which may lie outside their parent or show when it does not. */
api.matches = (selector, deep) => {
  const elements = select(selector);
  const rects = elements
    .flatMap(element => (deep || !hasArea(element.getBoundingClientRect()) ? partsOf(element) : [element]))
    .filter(part => part.checkVisibility({ opacityProperty: true, visibilityProperty: deep }))
    .map(rectInScroller);
  return {
    matches: elements.length,
    displayed: rects.length > 0,
    boxes: rects.filter(inViewport).slice(0, MOST_PARTS).map(asBox),
  };
};

// An animation restyles an element without a mutation, a transition or a layout that the page
// could notice. The mask is for an opacity marked !important.
const HIDDEN = { opacity: 0, maskImage: 'linear-gradient(transparent, transparent)' };
const MARKED = { backgroundColor: '#f0f' };
let restyled = [];

function restyle(elements, style) {
  restyled = elements.map(element => element.animate([style, style], { fill: 'both' }));
}

function withBoxes(element) {
  const hasNone = getComputedStyle(element).display === 'contents';
  return hasNone ? [...element.children].flatMap(withBoxes) : [element];
}

api.hide = selector => {
  const isNear = element => {
    const rect = element.getBoundingClientRect();
    return inViewport(rect) || !hasArea(rect);
  };
  restyle(select(selector).flatMap(withBoxes).filter(isNear), HIDDEN);
};

function drawsSomething(element) {
  const style = getComputedStyle(element);
  return (
    element.matches('img, svg, canvas, video, progress') ||
    style.backgroundColor !== 'rgba(0, 0, 0, 0)' ||
    style.backgroundImage !== 'none' ||
    parseFloat(style.borderWidth) > 0 ||
    [...element.childNodes].some(node => node.nodeType === Node.TEXT_NODE && node.data.trim())
  );
}

/** Fill the largest part that draws anything, to show how much of it is covered. Gives its box. */
api.markBody = selector => {
  const parts = select(selector).flatMap(partsOf).filter(isDisplayed).filter(drawsSomething);
  if (!parts.length) return null;
  const body = parts.reduce((best, part) => (areaInViewport(part) > areaInViewport(best) ? part : best));
  restyle([body], MARKED);
  return asBox(body.getBoundingClientRect());
};

api.restore = () => restyled.splice(0).forEach(animation => animation.cancel());
