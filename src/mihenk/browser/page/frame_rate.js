// The times of the frames that the page achieves in real time.

const frameTimes = [];
const nextFrame = requestAnimationFrame.bind(window);
let lastInputTime = null;
let awaitsFirstPress = false;

function noteFrame() {
  frameTimes.push(performance.now());
  nextFrame(noteFrame);
}

api.countFrames = () => {
  awaitsFirstPress = !frameTimes.length;
  if (!frameTimes.length) noteFrame();
  lastInputTime = performance.now();
};

// On a busy machine an input arrives late, and the idle frames before it would flatter the page.
function noteArrival({ isTrusted, type }) {
  if (!isTrusted || lastInputTime === null) return;
  lastInputTime = performance.now();
  if (awaitsFirstPress && type.endsWith('down')) {
    frameTimes.splice(0, Infinity, lastInputTime);
    awaitsFirstPress = false;
  }
}
for (const type of ['pointerdown', 'pointerup', 'keydown']) addEventListener(type, noteArrival, true);

/** All since counting began, up to the first that comes `duration` ms after the last input. */
api.frameTimes = async duration => {
  if (lastInputTime === null) api.countFrames();
  const isPast = time => time >= lastInputTime + duration;
  while (!isPast(frameTimes.at(-1))) await new Promise(nextFrame);
  return frameTimes.slice(0, frameTimes.findIndex(isPast) + 1);
};
