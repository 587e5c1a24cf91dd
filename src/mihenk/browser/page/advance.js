// Moving page time on. Every frame of a page is moved by the same number of ticks, the top one last.

const ENDLESS_EVERY = 6; // ticks between pictures while only a spinner or the like is moving
const CLOSELY_WATCHED = 3000; // ms of an animation, after which fewer pictures are enough
const LONGEST_ANIMATION = { afterLoad: 8000, afterInput: 60_000 };
const firstSeen = new WeakMap();
let animations = [];
let ticksUnseen = 0;

/** Lets the page's queued tasks run, such as a framework's rendering. */
const drain = () => within(1000, real.postTask(() => {}, { priority: 'background' }));

async function canDraw() {
  const transition = viewTransition;
  if (!transition) return true;
  await within(5000, transition.captured);
  await drain();
  if (!transition.updated) return false;
  await within(5000, transition.ready);
  if (viewTransition === transition) viewTransition = null;
  pending.repaint = pending.active = true;
  return true;
}

async function draw() {
  await drain();
  if (!(await canDraw())) return;
  // One real callback each, so that promises settle between them as they would.
  for (const id of frameCallbacks.keys()) real.requestAnimationFrame(() => runFrameCallbacks([id]));
  await within(5000, new Promise(real.requestAnimationFrame));
  await drain();
  await canDraw();
}

// The browser draws no faster than in real time, and a frame that is out of sight not at all.
async function skipDrawing() {
  if (!(await canDraw())) return;
  for (const id of [...frameCallbacks.keys()]) await real.postTask(() => runFrameCallbacks([id]));
}

const isEndless = animation => endOf(animation) === Infinity;

function moveAnimations() {
  // An animation that began since the last frame is drawn at its start, as it would be.
  for (const animation of animations) {
    if (!isEndless(animation)) {
      const isEarly = isNew(animation) && now - firstSeen.get(animation).time < CLOSELY_WATCHED;
      pending.repaint = true;
      if (!recurs(animation.effect.target) || (isEarly && inputs > 0)) pending.active = true;
    } else if (ticksUnseen >= ENDLESS_EVERY) {
      pending.repaint = true;
    }
    advanceAnimation(animation);
    // The page hears of the end when it is next drawn, and may have more to do then.
    if (animation.playState === 'finished' && isNew(animation)) pending.active = true;
  }
}

function findAnimations() {
  animations = runningAnimations();
  for (const animation of animations.filter(animation => !firstSeen.has(animation))) {
    const history = histories.get(animation.effect.target);
    const routine = Boolean(history) && isRoutine(history) && !hasLapsed(history);
    firstSeen.set(animation, { time: now, input: inputs, routine });
    pending.repaint = true;
    if (!routine && !(animation instanceof CSSTransition)) effects.add('playback');
  }
}

/** Whether the last input started it, or before any input the load. */
function isNew(animation) {
  const { input, routine } = firstSeen.get(animation);
  return input === inputs && !routine;
}

/** The ms until the last new animation ends, of those that will end in time. */
function untilAnimationsEnd() {
  const longest = inputs ? LONGEST_ANIMATION.afterInput : LONGEST_ANIMATION.afterLoad;
  const ends = animations.filter(isNew).map(animation => {
    const { currentTime, playbackRate: rate } = animation;
    const left = (rate > 0 ? endOf(animation) - currentTime : -currentTime) / rate;
    return now - firstSeen.get(animation).time + left <= longest ? left : 0;
  });
  return ends.reduce((last, end) => Math.max(last, end), 0);
}

/** A spinner that the last input started says that the page is waiting for something. */
function isExpecting() {
  const spinners = animations.filter(animation => inputs && isEndless(animation) && isNew(animation));
  const times = [...expected.values(), ...spinners.map(animation => firstSeen.get(animation).time)];
  return times.some(time => now - time < LONGEST_EXPECTATION);
}

const untilFirst = things => things.reduce((first, { due }) => Math.min(first, due - now), Infinity);

/** How many ticks can pass undrawn. `exact` is for a film, in which every change must show. */
api.ticksAhead = exact => {
  const isMoving = frameCallbacks.size || smoothScrolls.size || !animations.every(isEndless);
  if (pending.repaint || pending.ran || viewTransition || (exact && isMoving)) return 1;
  const events = [...[...timers.values()].filter(timer => exact || !timer.routine), ...heldRequests];
  const ticks = Math.min(Math.ceil(untilFirst(events) / TICK - 1e-6), 1000);
  return Math.max(1, exact && animations.length ? Math.min(ticks, ENDLESS_EVERY + 1 - ticksUnseen) : ticks);
};

async function runTicks(count, mayStop) {
  let needsDrawing = false;
  for (let ticks = 1; ; ticks += 1) {
    reads = 0;
    await runTimers(now + TICK);
    releaseRequests();
    advanceSmoothScrolls();
    moveAnimations();
    ticksUnseen = pending.repaint ? 1 : ticksUnseen + 1;
    const isLast = ticks >= count || (mayStop && (pending.mutated || localWork.size > 0));
    needsDrawing ||= pending.repaint || pending.ran || frameCallbacks.size > 0;
    if (needsDrawing) {
      await (isLast && window === top ? draw() : skipDrawing());
      findAnimations();
    }
    if (isLast) return ticks;
  }
}

let neverParsed = false; // as after `document.open()`, or from a server that streams
const isParsing = () => document.readyState === 'loading' && !neverParsed;

/** Run `most` ticks. With `mayStop`, in a page of one frame, stop where something happens. */
api.advance = async ({ most, mayStop, exact, repaint, delay }) => {
  api.holdRequests(delay);
  if (isParsing() && window === top) {
    neverParsed = !(await within(5000, firstOf(document, 'readystatechange')));
  }
  if (workerCount) await drain(); // a worker that has just ended its task may have left a message
  await finishLocalWork();
  isHandlingInput = false;
  pending.repaint ||= repaint;
  const ticks = await runTicks(mayStop ? Math.min(most, api.ticksAhead(exact)) : most, mayStop);
  noteShifts(shiftObserver.takeRecords());
  const awaited = [...timers.values()].filter(timer => !timer.routine && timer.input === inputs);
  const report = {
    ticks,
    repaint: pending.repaint && !viewTransition,
    active: pending.active || Boolean(viewTransition),
    unfinished: mayLoopEnd() || [...heldRequests].some(request => !request.isRoutineRequest),
    expecting: isExpecting() || localWork.size > 0,
    listening: isListening(),
    animation_ms: untilAnimationsEnd(),
    timer_ms: Math.min(untilFirst(awaited), Number.MAX_SAFE_INTEGER),
    shifts: shifts.splice(0),
    fades: endedFades.splice(0),
  };
  pending = nothingPending();
  return report;
};
