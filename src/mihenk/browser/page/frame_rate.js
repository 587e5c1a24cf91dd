// The times of the frames that the page achieves in real time.

const frameTimes = [];
const nextFrame = requestAnimationFrame.bind(window);
let lastInputTime = null;

function noteFrame() {
  frameTimes.push(performance.now());
  nextFrame(noteFrame);
}

api.countFrames = () => {
  if (!frameTimes.length) noteFrame();
  lastInputTime = performance.now();
};

/** All since counting began, up to the first that comes `duration` ms after the last input. */
api.frameTimes = async duration => {
  if (lastInputTime === null) api.countFrames();
  const isPast = time => time >= lastInputTime + duration;
  while (!isPast(frameTimes.at(-1))) await new Promise(nextFrame);
  return frameTimes.slice(0, frameTimes.findIndex(isPast) + 1);
};
