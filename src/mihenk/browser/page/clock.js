// Page time: timers, animation frames, dates and animations move only when `tick` is called.
// Playwright's clock would not do, as it cannot tell which timers are pending, or who set them.

const TICK = 1000 / 60;
const real = {
  setTimeout: setTimeout.bind(window),
  clearTimeout: clearTimeout.bind(window),
  requestAnimationFrame: requestAnimationFrame.bind(window),
  postTask: scheduler.postTask.bind(scheduler),
  now: performance.now.bind(performance),
  Date,
};
let epoch = Date.now();
let now = 0;

// A page that spins until the clock has moved would spin for ever, so much reading moves it.
const SPINNING_READS = 100_000;
let reads = 0;
let spun = 0;
function readClock() {
  if (++reads > SPINNING_READS) spun += 0.01;
  return now + spun;
}

const dateNow = () => Math.floor(epoch + readClock());
performance.now = readClock;
window.Date = new Proxy(real.Date, {
  construct: (target, args, kind) => Reflect.construct(target, args.length ? args : [dateNow()], kind),
  apply: target => new target(dateNow()).toString(),
});
real.Date.now = dateNow;

/** Page time may have run ahead of real time, and a new document must not be older than the last. */
api.startAfter = date => {
  epoch = Math.max(epoch, date);
};

function redefine(prototype, name, accessors) {
  const native = Object.getOwnPropertyDescriptor(prototype, name);
  Object.defineProperty(prototype, name, { ...native, ...accessors(native) });
}

redefine(Event.prototype, 'timeStamp', () => ({ get: readClock }));

// Timers and animation frames

const timers = new Map();
const frameCallbacks = new Map();
let lastId = 0;

/** The place in the page's code that is asking, by which a loop is known when it comes round. */
const caller = () => String(new Error().stack).split('\n', 7).slice(3).join();

function addTimer(callback, delay, args, repeats) {
  const period = Math.max(1, Number(delay) || 0);
  const run = typeof callback === 'function' ? () => callback(...args) : () => (0, eval)(callback);
  const origin = caller();
  const timer = { run, origin, period, repeats, due: now + period, input: inputs };
  const kind = period >= SLOW_TIMER && `${period} ${callback}`;
  timers.set(++lastId, { ...timer, kind, routine: recurs(origin) || ownTimers.has(kind) });
  return lastId;
}

// A slow timer that the page set by itself, as a carousel does, is still its own when an input
// restarts it. To wait for it would move the page on from what the input led to.
const SLOW_TIMER = 1500;
const ownTimers = new Set();

function noteOwnTimers() {
  for (const { kind, input } of timers.values()) if (kind && !input) ownTimers.add(kind);
}

window.setTimeout = (callback, delay, ...args) => addTimer(callback, delay, args, false);
window.setInterval = (callback, delay, ...args) => addTimer(callback, delay, args, true);
window.requestIdleCallback = callback =>
  addTimer(callback, 1, [{ didTimeout: false, timeRemaining: () => 50 }], false);
window.clearTimeout = window.clearInterval = window.cancelIdleCallback = id => {
  if (timers.get(Number(id))?.routine) noteDirectEffect('playback');
  timers.delete(Number(id));
};
window.requestAnimationFrame = callback => {
  frameCallbacks.set(++lastId, { run: () => callback(now + spun), routine: recurs(caller()) });
  return lastId;
};
window.cancelAnimationFrame = id => {
  if (frameCallbacks.get(id)?.routine) noteDirectEffect('playback');
  frameCallbacks.delete(id);
};
AbortSignal.timeout = delay => {
  const controller = new AbortController();
  const abort = () => controller.abort(new DOMException('signal timed out', 'TimeoutError'));
  addTimer(abort, delay, [], false);
  return controller.signal;
};
wrap(Scheduler.prototype, 'postTask', async (post, callback, { delay, ...options } = {}) => {
  if (delay > 0) await new Promise(resolve => addTimer(resolve, delay, [], false));
  return post(callback, options);
});

function invoke({ run, routine }) {
  noteCallback(routine);
  try {
    run();
  } catch (error) {
    reportError(error);
  }
}

async function runTimers(until) {
  for (;;) {
    const due = [...timers].filter(([, timer]) => timer.due <= until + 1e-6);
    if (!due.length) break;
    const [id, timer] = due.reduce((first, other) => (other[1].due < first[1].due ? other : first));
    now = Math.max(now, timer.due);
    if (timer.repeats) {
      Object.assign(timer, { due: now + timer.period, routine: recurs(timer.origin) || ownTimers.has(timer.kind) });
    } else {
      timers.delete(id);
    }
    invoke(timer);
    await real.postTask(() => {}); // its promises settle before the next timer, as they would
  }
  now = until;
}

function runFrameCallbacks(ids) {
  for (const id of ids) {
    const callback = frameCallbacks.get(id);
    if (frameCallbacks.delete(id)) invoke(callback);
  }
}

// CSS animations, transitions and Web Animations. Their timeline's rate is set to 0 from outside.

const isTimed = animation => animation.timeline?.constructor.name === 'DocumentTimeline';
const endOf = animation => animation.effect.getComputedTiming().endTime;

function runningAnimations() {
  return roots()
    .flatMap(root => root.getAnimations())
    .filter(animation => isTimed(animation) && animation.playState === 'running')
    .filter(animation => animation.playbackRate !== 0);
}

function advanceAnimation(animation) {
  if (animation.playState !== 'running') return;
  const rate = animation.playbackRate;
  const time = animation.currentTime + TICK * rate;
  const beyond = rate > 0 ? time - endOf(animation) : -time;
  if (beyond < -0.1) {
    animation.currentTime = time;
    return;
  }
  if (isPlainFade(animation.effect)) {
    const { activeDuration } = animation.effect.getComputedTiming();
    endedFades.push([beyond, activeDuration].map(span => span / Math.abs(rate)));
  }
  animation.finish();
}

// An eased fade's ends are too faint to see, so its exact length is noted beside the pictures.
const endedFades = [];
function isPlainFade(effect) {
  const stops = effect.getKeyframes().filter(keyframe => 'opacity' in keyframe);
  return stops.length > 0 && stops.every(({ computedOffset }) => computedOffset % 1 === 0);
}

// Libraries line animations up by assigning `performance.now()` to their start time.
redefine(Animation.prototype, 'startTime', native => ({
  get() {
    const started = native.get.call(this);
    if (started === null || !isTimed(this)) return started;
    return now + spun - this.currentTime / (this.playbackRate || 1);
  },
  set(time) {
    if (time === null || !isTimed(this)) return native.set.call(this, time);
    if (this.playState !== 'running') this.play();
    this.currentTime = (now + spun - time) * this.playbackRate;
  },
}));
redefine(AnimationTimeline.prototype, 'currentTime', native => ({
  get() {
    return this instanceof DocumentTimeline ? now + spun : native.get.call(this);
  },
}));
