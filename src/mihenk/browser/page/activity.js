// What the page is doing: whether it needs a new picture, and whether it has settled.

let inputs = 0;
const nothingPending = () => ({
  ran: false, // some of the page's code
  repaint: false, // the picture may have changed
  active: false, // by something that is not routine
  mutated: false, // the same, in the document
});
let pending = nothingPending();

// Routine is what goes on whatever the user does: a poll, a ticking clock, a drawing loop. It is
// recorded, but not waited for.

const histories = new Map();

const isRoutine = ({ count, first, last }) =>
  (count >= 30 && last - first >= 2000) || (count >= 4 && last - first >= 5000);
const hasLapsed = history => now - history.last > Math.max(2 * history.longestGap, 250);

/** Note that `key`, an element or a place in the code, was active. True if that is routine. */
function recurs(key) {
  let history = histories.get(key);
  const isOver = history && (isRoutine(history) ? hasLapsed(history) : history.input !== inputs);
  if (!history || isOver) {
    history = { count: 1, first: now, last: now, longestGap: 0, input: inputs };
    histories.set(key, history);
  } else if (now > history.last) {
    history.longestGap = Math.max(history.longestGap, now - history.last);
    history.last = now;
    history.count += 1;
  }
  if (isRoutine(history)) loops.add(history);
  return isRoutine(history);
}

// A count-up or a countdown looks like routine until it ends, so a new loop is given time to.
const loops = new Set();
const LONGEST_LOOP = { afterLoad: 5000, afterInput: 12_000 };

function mayLoopEnd() {
  const longest = inputs ? LONGEST_LOOP.afterInput : LONGEST_LOOP.afterLoad;
  for (const loop of loops) {
    if (hasLapsed(loop) || loop.input !== inputs || now - loop.first > longest) loops.delete(loop);
  }
  return loops.size > 0;
}

let hasCanvas = false;
wrap(HTMLCanvasElement.prototype, 'getContext', (getContext, ...args) => {
  hasCanvas = true;
  return getContext(...args);
});

// Code can change the picture without touching the document: by a canvas, a value or a style sheet.
function noteCallback(routine) {
  pending.ran = true;
  pending.repaint ||= !routine || hasCanvas;
  pending.active ||= !routine;
}

const mutations = new MutationObserver(records => {
  pending.repaint = true;
  for (const { target } of records) {
    const element = target.nodeType === Node.TEXT_NODE ? target.parentNode : target;
    if (!recurs(element)) pending.active = pending.mutated = true;
  }
  if (pending.mutated || isHandlingInput) effects.add('document');
});
const observe = root =>
  mutations.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
observe(document);
rootListeners.push(observe);

// A view transition first takes a picture in real time, then stops all drawing until the page has
// changed its document.

let viewTransition = null;
wrap(Document.prototype, 'startViewTransition', (start, options) => {
  const update = typeof options === 'function' ? options : options?.update;
  const { promise: captured, resolve } = Promise.withResolvers();
  const state = (viewTransition = { captured });
  const changeDocument = async () => {
    resolve();
    try {
      return await update?.();
    } finally {
      state.updated = true;
    }
  };
  const hasTypes = options && typeof options === 'object';
  const transition = start(hasTypes ? { ...options, update: changeDocument } : changeDocument);
  state.ready = transition.ready.catch(() => {});
  return transition;
});

// Layout shifts. Unlike CLS, these include the ones that follow an input.

const shifts = [];
function noteShifts(entries) {
  for (const { value, sources } of entries) {
    const moves = sources.map(({ node, previousRect, currentRect }) => ({
      element: describe(node),
      before: asBox(previousRect),
      after: asBox(currentRect),
    }));
    shifts.push({ score: value, moves });
  }
}
const shiftObserver = new PerformanceObserver(list => noteShifts(list.getEntries()));
shiftObserver.observe({ type: 'layout-shift' });

/** Where the picture changes with no help from the user. */
api.ambientBoxes = () => {
  const routine = [...histories].filter(([, history]) => isRoutine(history) && !hasLapsed(history));
  const elements = [
    ...routine.map(([key]) => key),
    ...runningAnimations().map(animation => animation.effect.target),
    ...select('video, img[src*=".gif"]'),
    ...(routine.length ? select('canvas') : []),
  ];
  return elements
    .filter(element => element instanceof Element)
    .map(element => element.getBoundingClientRect())
    .filter(inViewport)
    .map(asBox);
};
