const STRIP_HEIGHT = 56;
const timeOf = (element) => Number(element.dataset.time);

function setUp(player) {
  const [slider, play, clock, speed, strip] = ["input", ".play", "output", "select", ".strip"].map(
    (selector) => player.querySelector(selector),
  );
  const film = [...player.querySelectorAll(".stage img")];
  const shifts = [...player.querySelectorAll(".stage g")];
  const duration = Number(slider.max);
  const indexAt = (time) => Math.max(0, film.findLastIndex((frame) => timeOf(frame) <= time));
  let now = 0;
  let request = null;

  function seek(time) {
    now = Math.min(Math.max(time, 0), duration);
    const shown = film[indexAt(now)];
    for (const frame of film) frame.hidden = frame !== shown;
    for (const shift of shifts) {
      const age = now - timeOf(shift);
      const isFresh = age >= 0 && age <= player.dataset.outlineMs;
      shift.setAttribute("visibility", isFresh ? "visible" : "hidden");
    }
    slider.value = now;
    clock.value = slider.ariaValueText = `${Math.round(now)} ms of ${duration}`;
  }

  function pause() {
    cancelAnimationFrame(request);
    request = null;
    play.ariaPressed = false;
  }

  function toggle() {
    if (request) return pause();
    if (now === duration) seek(0);
    play.ariaPressed = true;
    let last;
    request = requestAnimationFrame(function tick(time) {
      seek(now + (time - (last ?? time)) * speed.value);
      last = time;
      if (now < duration) request = requestAnimationFrame(tick);
      else pause();
    });
  }

  function step(frames) {
    pause();
    const next = film[indexAt(now) + frames];
    seek(next ? timeOf(next) : frames * duration);
  }

  function drawStrip() {
    const ratio = player.style.getPropertyValue("--ratio");
    const cells = Math.ceil(strip.clientWidth / (STRIP_HEIGHT * ratio));
    const sample = (_, cell) => film[indexAt(((cell + 0.5) / cells) * duration)].cloneNode();
    strip.replaceChildren(...Array.from({ length: cells }, sample));
    for (const cell of strip.children) cell.hidden = false;
  }

  for (const moment of [...player.parentElement.querySelectorAll("figure"), ...shifts]) {
    const tick = document.createElement("i");
    tick.className = shifts.includes(moment) ? "tick shift" : "tick";
    tick.style.left = `${(100 * timeOf(moment)) / duration}%`;
    strip.before(tick);
  }
  new ResizeObserver(drawStrip).observe(strip);
  play.addEventListener("click", toggle);
  slider.addEventListener("input", () => {
    pause();
    seek(slider.valueAsNumber);
  });
  player.addEventListener("keydown", (event) => {
    const keys = { ArrowLeft: () => step(-1), ArrowRight: () => step(1), " ": toggle };
    if (event.target === speed || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  });
  seek(0);
}

document.querySelectorAll(".player").forEach(setUp);
