// Smooth scrolling on page time. The browser's own runs in real time, so it is turned off: a call
// jumps to its goal, and here the jump is taken back and replayed frame by frame.

const smoothScrolls = new Map();
const nativeScrollTo = Element.prototype.scrollTo;
const positionOf = element => [element.scrollLeft, element.scrollTop];
const jump = (element, [left, top]) => nativeScrollTo.call(element, { left, top, behavior: 'instant' });

function scrollSmoothly(elements, behavior, scroll) {
  const starts = elements.map(positionOf);
  const result = scroll();
  elements.forEach((element, index) => {
    const [from, to] = [starts[index], positionOf(element)];
    const distance = Math.hypot(to[0] - from[0], to[1] - from[1]);
    if (!distance) return;
    pending.active = pending.repaint = true;
    smoothScrolls.delete(element);
    const asked = behavior && behavior !== 'auto' ? behavior : getComputedStyle(element).scrollBehavior;
    if (asked !== 'smooth') return;
    jump(element, from);
    smoothScrolls.set(element, { from, to, start: now, duration: Math.min(700, Math.sqrt(distance) * TICK) });
  });
  return result;
}

for (const name of ['scroll', 'scrollTo', 'scrollBy']) {
  wrap(window, name, (scroll, ...args) =>
    scrollSmoothly([pageScroller()], args[0]?.behavior, () => scroll(...args)),
  );
  wrap(Element.prototype, name, function (scroll, ...args) {
    return scrollSmoothly([this], args[0]?.behavior, () => scroll(...args));
  });
}
wrap(Element.prototype, 'scrollIntoView', function (scroll, ...args) {
  return scrollSmoothly([...lineage(this)], args[0]?.behavior, () => scroll(...args));
});
for (const name of ['scrollTop', 'scrollLeft']) {
  redefine(Element.prototype, name, native => ({
    set(value) {
      scrollSmoothly([this], 'auto', () => native.set.call(this, value));
    },
  }));
}

addEventListener('scrollend', event => smoothScrolls.size && event.stopImmediatePropagation(), true);

function advanceSmoothScrolls() {
  for (const [element, { from, to, start, duration }] of smoothScrolls) {
    const time = Math.min(1, (now - start) / duration);
    const share = time * time * (3 - 2 * time);
    jump(element, from.map((value, axis) => value + (to[axis] - value) * share));
    pending.active = pending.repaint = true;
    if (time === 1) smoothScrolls.delete(element);
  }
}
