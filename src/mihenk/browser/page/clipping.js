// What is left of a rectangle after all that clips it, and whether scrolling could show it.
//
// `host` says how this frame lies in the screenshot. Boxes that go to Python are in its pixels.

const SIDES = [
  { start: 'left', end: 'right', overflow: 'overflowX', offset: 'scrollLeft', extent: 'scrollWidth' },
  { start: 'top', end: 'bottom', overflow: 'overflowY', offset: 'scrollTop', extent: 'scrollHeight' },
];
const ENOUGH_IN_VIEW = 96; // pixels of something long, whose rest a person would scroll to
const CLIPS_ALL = /^(?:inset\((?:[5-9]\d|100)%|circle\(0(?:px|%)|polygon\((?:0px 0px(?:, )?)+\))/;

const edgesOf = ({ left, top, right, bottom }) => ({ left, top, right, bottom });
const lengthOf = (rect, { start, end }) => rect[end] - rect[start];
const hasArea = rect => SIDES.every(side => lengthOf(rect, side) > 0);
const areaOf = rect => (hasArea(rect) ? lengthOf(rect, SIDES[0]) * lengthOf(rect, SIDES[1]) : 0);
const hullOf = rects => ({
  left: Math.min(...rects.map(rect => rect.left)),
  top: Math.min(...rects.map(rect => rect.top)),
  right: Math.max(...rects.map(rect => rect.right)),
  bottom: Math.max(...rects.map(rect => rect.bottom)),
});
const isOutOfFlow = style => style.position === 'absolute' || style.position === 'fixed';
const isTransformed = style => [style.transform, style.translate, style.scale, style.rotate].some(one => one !== 'none');
const holdsFixed = style =>
  isTransformed(style) ||
  [style.filter, style.backdropFilter, style.perspective].some(one => one !== 'none') ||
  /paint|layout|strict|content/.test(style.contain) ||
  /transform|filter/.test(style.willChange);

/** On one axis: the stretch that shows and, if it scrolls, the stretch that can be brought there. */
function opening(rect, side, panel) {
  const [from, to] = [rect[side.start], rect[side.end]];
  if (!panel || panel[side.extent] <= to - from + 1) return { from, to };
  const style = getComputedStyle(panel === document.documentElement ? (document.body ?? panel) : panel);
  const reversed = side === SIDES[0] ? 'row-reverse' : 'column-reverse';
  const runsBack =
    panel[side.offset] < 0 || style.flexDirection === reversed || (side === SIDES[0] && style.direction === 'rtl');
  const first = (runsBack ? to - panel[side.extent] : from) - panel[side.offset];
  return { from, to, scrolls: [first, first + panel[side.extent]] };
}

/** The element whose `overflow` belongs to the viewport. */
function viewportOwner() {
  const { overflow } = getComputedStyle(document.documentElement);
  return (overflow === 'visible' && document.body) || document.documentElement;
}

function overflowClipper(element, style) {
  const contains = /paint|strict|content/.test(style.contain);
  if ((style.overflow === 'visible' && !contains) || element === viewportOwner()) return [];
  if (/^(?:inline|contents|table-row.*)$/.test(style.display) || element instanceof SVGElement) return [];
  const outer = element.getBoundingClientRect();
  const scale = outer.width / element.offsetWidth || 1;
  const border = name => parseFloat(style[`border${name}Width`]) * scale;
  const rect = {
    left: outer.left + border('Left'),
    top: outer.top + border('Top'),
    right: outer.right - border('Right'),
    bottom: outer.bottom - border('Bottom'),
  };
  const axes = SIDES.map(side => {
    if (style[side.overflow] === 'visible' && !contains) return null;
    return opening(rect, side, /auto|scroll/.test(style[side.overflow]) && element);
  });
  return [{ element, axes }];
}

/** Only the usual ways to hide by `clip` and `clip-path`. Pictures tell of any other shape. */
function shapeClipper(element, style) {
  const [top, right, bottom, left] = isOutOfFlow(style) ? style.clip.slice(5).split(',').map(parseFloat) : [];
  if (!(right - left <= 1 || bottom - top <= 1 || CLIPS_ALL.test(style.clipPath))) return [];
  return [{ element, axes: SIDES.map(() => ({ from: 0, to: 0 })) }];
}

/** One reading of this frame's layout. It remembers what it has seen, so it does not outlive a call. */
class Layout {
  #chains = new Map();

  constructor(host) {
    this.host = host;
    const { offsetLeft: left, offsetTop: top, width, height, scale } = visualViewport;
    const isTop = window === window.top;
    this.view = isTop
      ? { left, top, right: left + width, bottom: top + height }
      : { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
    this.scale = host.scale * (isTop ? scale : 1);
  }

  box({ left, top, right, bottom }) {
    const { scale, view, host } = this;
    return [host.x + (left - view.left) * scale, host.y + (top - view.top) * scale, (right - left) * scale, (bottom - top) * scale];
  }

  /** What clips an element's own box, innermost first. */
  around(element) {
    return [...shapeClipper(element, getComputedStyle(element)), ...this.#chain(element).outer];
  }

  /** What clips its content. */
  inside(element) {
    return [...this.#chain(element).own, ...this.around(element)];
  }

  #chain(element) {
    if (this.#chains.has(element)) return this.#chains.get(element);
    const style = getComputedStyle(element);
    const holder = this.#holder(element, style);
    const isFixed = !holder && style.position === 'fixed';
    const floats = isOutOfFlow(style) || (Boolean(holder) && this.#chain(holder).floats);
    const outer = holder ? this.inside(holder).filter(clipper => clipper.element) : [];
    const fixed = isFixed || (Boolean(holder) && this.#chain(holder).fixed);
    const chain = { own: overflowClipper(element, style), outer: [...outer, ...this.#screen(fixed, floats)], fixed, floats };
    this.#chains.set(element, chain);
    return chain;
  }

  /** A positioned element escapes the overflow of all between it and its containing block. */
  #holder(element, style) {
    if (element.matches(':modal, :popover-open')) return null;
    let holder = parentOf(element);
    for (; holder && isOutOfFlow(style); holder = parentOf(holder)) {
      const outer = getComputedStyle(holder);
      if (holdsFixed(outer) || (style.position === 'absolute' && outer.position !== 'static')) break;
    }
    return holder;
  }

  #screen(fixed, floats) {
    const key = `${fixed} ${floats}`;
    if (this.#chains.has(key)) return this.#chains.get(key);
    const style = getComputedStyle(viewportOwner());
    const axes = SIDES.map(side => {
      // An open dialog often locks the page, whose content is no less there.
      const isLocked = /hidden|clip/.test(style[side.overflow]) && (floats || side === SIDES[0]);
      return opening(this.view, side, !fixed && !isLocked && (document.scrollingElement ?? document.documentElement));
    });
    this.#chains.set(key, [{ axes }, ...this.host.clippers]);
    return this.#chains.get(key);
  }
}

function cutBy(rect, { axes }) {
  const cut = edgesOf(rect);
  for (const [index, { start, end }] of SIDES.entries()) {
    if (!axes[index]) continue;
    cut[start] = Math.max(cut[start], axes[index].from);
    cut[end] = Math.min(cut[end], axes[index].to);
  }
  return cut;
}

const clipped = (rect, clippers) => clippers.reduce(cutBy, edgesOf(rect));

/** The clipper that no scrolling gets the rectangle past, if there is one. */
function barrierTo(rect, clippers) {
  let left = edgesOf(rect);
  for (const clipper of clippers) {
    for (const [index, { start, end }] of SIDES.entries()) {
      const { from, to, scrolls } = clipper.axes[index] ?? {};
      if (scrolls && left[end] > scrolls[0] && left[start] < scrolls[1]) Object.assign(left, { [start]: from, [end]: to });
    }
    left = cutBy(left, clipper);
    // Text for screen readers sits in a box of one pixel.
    if (!hasArea(left) || clipper.axes.every(axis => axis && axis.to - axis.from <= 1)) return clipper;
  }
  return null;
}

/** How much is in view, from 0 to 1, of as much as could be expected; and what took the most. */
function shareInView(rect, clippers) {
  const found = { share: 1, loss: 0 };
  for (const [index, side] of SIDES.entries()) {
    let [left, expected] = [edgesOf(rect), lengthOf(rect, side)];
    for (const clipper of clippers) {
      const before = Math.max(0, lengthOf(left, side));
      left = cutBy(left, clipper);
      const loss = (before - Math.max(0, lengthOf(left, side))) / lengthOf(rect, side);
      if (!(loss > 0)) continue;
      const { from, to, scrolls } = clipper.axes[index];
      expected = Math.min(expected, Math.max(ENOUGH_IN_VIEW, scrolls ? 0 : to - from));
      if (loss > found.loss) Object.assign(found, { loss, clipper, scrolls: Boolean(scrolls) });
    }
    found.share *= Math.min(1, Math.max(0, lengthOf(left, side)) / expected);
  }
  return found;
}

/** The `host` of the frame that this element holds. */
api.hostOf = (frame, host) => {
  const layout = new Layout(host);
  const [rect, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  const zoom = rect.width / frame.offsetWidth || 1;
  const origin = [
    rect.left + (frame.clientLeft + parseFloat(style.paddingLeft)) * zoom || 0,
    rect.top + (frame.clientTop + parseFloat(style.paddingTop)) * zoom || 0,
  ];
  const inFrame = (axis, index) => {
    const moved = at => (at - origin[index]) / zoom;
    return axis && { from: moved(axis.from), to: moved(axis.to), scrolls: axis.scrolls?.map(moved) };
  };
  const [x, y] = layout.box({ left: origin[0], top: origin[1] });
  return {
    x,
    y,
    scale: layout.scale * zoom,
    clippers: layout.around(frame).map(({ axes }) => ({ axes: axes.map(inFrame) })),
    displayed: host.displayed && isDisplayed(frame),
    focused: host.focused && frame.getRootNode().activeElement === frame,
    offset: layoutOffset(frame, host),
  };
};
