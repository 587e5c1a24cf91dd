// Moving page time on, one frame at a time.

const ENDLESS_EVERY = 6; // frames between pictures while only a spinner or the like is moving
const firstSeen = new WeakMap();
let animations = [];
let ticksUnseen = 0;

/** Resolves with the promise, or after `limit` ms of real time. */
function within(limit, promise) {
  return new Promise(resolve => {
    const timer = real.setTimeout(resolve, limit);
    promise.then(resolve, resolve).then(() => real.clearTimeout(timer));
  });
}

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
  pending.repaint = pending.stirred = true;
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

const isEndless = animation => endOf(animation) === Infinity;

async function tick() {
  reads = 0;
  await runTimers(now + TICK);
  advanceSmoothScrolls();
  // An animation that began since the last frame is drawn at its start, as it would be.
  for (const animation of animations) {
    if (!isEndless(animation)) {
      pending.repaint = true;
      if (!recurs(animation.effect.target) || isFirstRun(animation)) pending.stirred = true;
    } else if (ticksUnseen >= ENDLESS_EVERY) {
      pending.repaint = true;
    }
    advanceAnimation(animation);
  }
  ticksUnseen = pending.repaint ? 1 : ticksUnseen + 1;
  if (!(pending.repaint || pending.ran || frameCallbacks.size)) return false;
  await draw();
  animations = runningAnimations();
  for (const animation of animations.filter(animation => !firstSeen.has(animation))) {
    const history = histories.get(animation.effect.target);
    const routine = Boolean(history) && isRoutine(history) && !hasLapsed(history);
    firstSeen.set(animation, { time: now, input: inputs, routine });
    pending.repaint = true;
  }
  return true;
}

/** A long animation that the last input started is not routine, however long it has run. */
function isFirstRun(animation) {
  const { input, routine } = firstSeen.get(animation);
  return inputs > 0 && input === inputs && !routine;
}

/** A spinner that the last input started says that the page is waiting for something. */
function isExpecting() {
  const spinners = animations.filter(animation => isEndless(animation) && isFirstRun(animation));
  const times = [...expected.values(), ...spinners.map(animation => firstSeen.get(animation).time)];
  return times.some(time => now - time < LONGEST_EXPECTATION);
}

function untilNextTimer() {
  const awaited = [...timers.values()].filter(timer => !timer.routine && timer.input === inputs);
  return awaited.length ? Math.min(...awaited.map(timer => timer.due - now)) : null;
}

api.noteInput = () => {
  inputs += 1;
};

/** Run up to `most` frames, stopping after the first in which anything happens. */
api.advance = async (most, repaint) => {
  if (document.readyState === 'loading') {
    await within(5000, new Promise(done => document.addEventListener('DOMContentLoaded', done)));
  }
  pending.repaint ||= repaint;
  let ticks = 1;
  while (!(await tick()) && ticks < most) ticks += 1;
  noteShifts(shiftObserver.takeRecords());
  const report = {
    ticks,
    repaint: pending.repaint && !viewTransition,
    stirred: pending.stirred || Boolean(viewTransition),
    mutated: pending.mutated,
    expecting: isExpecting(),
    next_timer: untilNextTimer(),
    shifts: shifts.splice(0),
    fades: endedFades.splice(0),
  };
  pending = nothingPending();
  return report;
};
