const STRIP_HEIGHT = 44;
const SPEEDS = [0.25, 0.1, 1];
const timeOf = (element) => Number(element.dataset.time);

/** Gives what each key does in this player. */
function setUp(player) {
  const slider = player.querySelector("input");
  const play = player.querySelector(".play");
  const clock = player.querySelector("output");
  const why = player.querySelector(".why");
  const speedButton = player.querySelector(".speed");
  const strip = player.querySelector(".strip");
  const moments = [...player.querySelectorAll(".moments i")];
  const film = [...player.querySelectorAll(".stage img")];
  const shifts = [...player.querySelectorAll(".stage g")];
  const duration = Number(slider.max);
  const indexAt = (time) => Math.max(0, film.findLastIndex((frame) => timeOf(frame) <= time));
  let now = 0;
  let shown = 0; // kept beside the time, since two frames can have the same
  let speed;
  let request = null;

  function seek(time, index = time > 0 ? indexAt(time) : 0) {
    now = Math.min(Math.max(time, 0), duration);
    shown = index;
    film.forEach((frame, each) => (frame.hidden = each !== shown));
    for (const shift of shifts) {
      const age = now - timeOf(shift);
      const isFresh = shown > 0 && age >= 0 && age <= player.dataset.outlineMs;
      shift.setAttribute("visibility", isFresh ? "visible" : "hidden");
    }
    const current = moments.filter((moment) => timeOf(moment) === now).at(shown ? -1 : 0);
    for (const moment of moments) moment.classList.toggle("current", moment === current);
    why.replaceChildren(current?.firstChild.content.cloneNode(true) ?? "");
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
      seek(now + (time - (last ?? time)) * speed);
      last = time;
      if (now < duration) request = requestAnimationFrame(tick);
      else pause();
    });
  }

  function stopAt(time, index) {
    pause();
    seek(time, index);
  }

  function step(by) {
    const next = film[shown + by];
    if (next) stopAt(timeOf(next), shown + by);
    else stopAt(by * duration, shown);
  }

  function jump(by) {
    const ahead = moments.map(timeOf).filter((time) => (time - now) * by > 0);
    stopAt(ahead.at(by > 0 ? 0 : -1) ?? by * duration);
  }

  // Marks can lie too close to hit, so a click anywhere in their row goes to the nearest.
  function goToNearestMoment({ clientX }) {
    const distance = (moment) => {
      const { x, width } = moment.getBoundingClientRect();
      return Math.abs(x + width / 2 - clientX);
    };
    const [nearest] = moments.toSorted((one, other) => distance(one) - distance(other));
    if (nearest) stopAt(timeOf(nearest));
  }

  function nextSpeed() {
    speed = SPEEDS[(SPEEDS.indexOf(speed) + 1) % SPEEDS.length];
    speedButton.firstElementChild.textContent = speed;
  }

  function drawStrip() {
    const ratio = player.style.getPropertyValue("--ratio");
    const cells = Math.max(2, Math.ceil(strip.clientWidth / (STRIP_HEIGHT * ratio)));
    const sample = (_, cell) => film[indexAt((cell / (cells - 1)) * duration)].cloneNode();
    strip.replaceChildren(...Array.from({ length: cells }, sample));
    for (const cell of strip.children) cell.hidden = false;
  }

  new ResizeObserver(drawStrip).observe(strip);
  player.querySelector(".moments").addEventListener("click", goToNearestMoment);
  player.querySelector(".back").addEventListener("click", () => step(-1));
  player.querySelector(".forward").addEventListener("click", () => step(1));
  play.addEventListener("click", toggle);
  speedButton.addEventListener("click", nextSpeed);
  slider.addEventListener("input", () => stopAt(slider.valueAsNumber));
  // A click would leave the focus on nothing, or on a button that Space then presses again.
  player.addEventListener("click", ({ detail }) => detail && slider.focus({ preventScroll: true }));
  nextSpeed();
  seek(0);
  return {
    ArrowLeft: ({ shiftKey }) => (shiftKey ? jump : step)(-1),
    ArrowRight: ({ shiftKey }) => (shiftKey ? jump : step)(1),
    " ": ({ repeat }) => repeat || toggle(),
  };
}

const players = new Map([...document.querySelectorAll(".player")].map((one) => [one, setUp(one)]));

function heightInView(player) {
  const { top, bottom } = player.getBoundingClientRect();
  return player.checkVisibility() ? Math.min(bottom, innerHeight) - Math.max(top, 0) : 0;
}

/** The one that has the focus, or the pointer, or else is most in view, for as long as it is in view. */
function playerFor({ key, target }) {
  const inView = [...players.keys()].filter((player) => heightInView(player) > 0);
  const chosen = [":focus-within", ":hover"].flatMap((state) => inView.filter((one) => one.matches(state)));
  // Elsewhere Space scrolls the page, and on a control it presses that.
  if (key === " ") return target.closest("button, summary") ? null : (target.closest(".player") ?? chosen[0]);
  return chosen[0] ?? inView.sort((one, other) => heightInView(other) - heightInView(one))[0] ?? target.closest(".player");
}

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || document.querySelector("dialog[open]")) return;
  const player = playerFor(event);
  const act = players.get(player)?.[event.key];
  if (!act) return;
  event.preventDefault();
  act(event);
  if (!player.contains(event.target)) player.querySelector("input").focus({ preventScroll: true });
});
