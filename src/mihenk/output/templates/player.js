const STRIP_HEIGHT = 44;
const timeOf = (element) => Number(element.dataset.time);

function setUp(player) {
  const slider = player.querySelector("input");
  const play = player.querySelector(".play");
  const clock = player.querySelector("output");
  const why = player.querySelector(".why");
  const speed = player.querySelector("select");
  const strip = player.querySelector(".strip");
  const moments = [...player.querySelectorAll(".moments button")];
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
    const current = moments.findLast((moment) => timeOf(moment) === now);
    for (const moment of moments) moment.ariaCurrent = moment === current;
    why.textContent = current?.title ?? "";
    slider.value = now;
    clock.value = slider.ariaValueText = `${Math.round(now)} ms`;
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

  function stopAt(time) {
    pause();
    seek(time);
  }

  function step(frames) {
    const next = film[indexAt(now) + frames];
    stopAt(next ? timeOf(next) : frames * duration);
  }

  function drawStrip() {
    const ratio = player.style.getPropertyValue("--ratio");
    const cells = Math.max(2, Math.ceil(strip.clientWidth / (STRIP_HEIGHT * ratio)));
    const sample = (_, cell) => film[indexAt((cell / (cells - 1)) * duration)].cloneNode();
    strip.replaceChildren(...Array.from({ length: cells }, sample));
    for (const cell of strip.children) cell.hidden = false;
  }

  for (const moment of moments) moment.addEventListener("click", () => stopAt(timeOf(moment)));
  new ResizeObserver(drawStrip).observe(strip);
  play.addEventListener("click", toggle);
  slider.addEventListener("input", () => stopAt(slider.valueAsNumber));
  player.addEventListener("keydown", (event) => {
    const keys = { ArrowLeft: () => step(-1), ArrowRight: () => step(1), " ": toggle };
    if (event.target === speed || !keys[event.key]) return;
    if (event.key === " " && event.target !== slider) return; // it presses the button in focus
    event.preventDefault();
    keys[event.key]();
  });
  seek(0);
}

document.querySelectorAll(".player").forEach(setUp);
