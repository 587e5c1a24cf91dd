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

// While a survey is muted, the page is not told that it scrolls: that would close an open menu.
let isMuted = false;
for (const name of ['scroll', 'scrollend']) {
  addEventListener(name, event => isMuted && event.stopImmediatePropagation(), true);
}
api.muteScrolling = muted => {
  isMuted = muted;
};
api.peek = top => scroller().scrollTo({ top, behavior: 'instant' });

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

/** A point at which the pointer would land on the element, or else what is in the way. */
function reach(element) {
  let obstacle = 'is outside the viewport';
  for (const rect of [...element.getClientRects()].filter(inViewport)) {
    const [left, top] = [Math.max(rect.left, 0), Math.max(rect.top, 0)];
    const [right, bottom] = [Math.min(rect.right, innerWidth), Math.min(rect.bottom, innerHeight)];
    for (const share of [0.5, 0.15, 0.85]) {
      const point = [left + (right - left) * share, top + (bottom - top) * share];
      const hit = element.getRootNode().elementFromPoint(...point);
      if (!hit) continue;
      const lands = [...lineage(hit)].includes(element) || hit.closest('label')?.control === element;
      // An icon or a caption often lets the pointer through to the control that holds it.
      const passes = getComputedStyle(element).pointerEvents === 'none' && hit.contains(element);
      if (lands || (passes && hit.closest('a, button, label'))) return { point, box: asBox(rect) };
      obstacle = `is covered by ${describe(hit)}`;
    }
  }
  return { obstacle };
}

api.aim = element => {
  const aim = reach(element);
  if (aim.point) return aim;
  const start = scroller().scrollTop;
  element.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
  return { ...reach(element), scrolled: scroller().scrollTop !== start };
};
