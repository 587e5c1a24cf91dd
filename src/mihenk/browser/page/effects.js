// What an action did to this frame, whether or not it can be seen.

const effects = new Set();
let isHandlingInput = false; // from an input until page time next moves
let pressedPath = [];
let lastState = {};

/** For what routine code does too, and so counts only as the direct answer to an input. */
function noteDirectEffect(effect) {
  if (isHandlingInput) effects.add(effect);
}

function storedText() {
  try {
    return JSON.stringify([localStorage, sessionStorage, document.cookie]);
  } catch {
    return ''; // a sandboxed frame has no storage
  }
}

function fieldValues() {
  const valueOf = field => [field.value, field.checked, [...(field.selectedOptions ?? [])].map(one => one.index)];
  return JSON.stringify(select('input, textarea, select').map(valueOf));
}

const EFFECT_OF_EVENT = {
  input: 'form',
  invalid: 'form',
  scroll: 'scroll',
  copy: 'clipboard',
  beforeprint: 'dialog',
  play: 'playback',
  pause: 'playback',
  volumechange: 'playback',
  seeking: 'playback',
};

function listenForEffects(root) {
  for (const [name, effect] of Object.entries(EFFECT_OF_EVENT)) {
    root.addEventListener(name, () => effects.add(effect), true);
  }
  root.addEventListener('pointerdown', event => (pressedPath = event.composedPath()), true);
  // A press gives the focus to what it is on, even if that is dead. In a field, that is its purpose.
  const isMeant = target => !pressedPath.includes(target) || target.matches?.(':read-write, select');
  root.addEventListener('focusin', event => isMeant(event.target) && effects.add('focus'), true);
}
listenForEffects(window);
rootListeners.push(listenForEffects);

for (const name of ['write', 'writeText']) {
  wrap(window.Clipboard?.prototype, name, (write, ...args) => {
    effects.add('clipboard');
    return write(...args);
  });
}
wrap(IDBDatabase.prototype, 'transaction', (begin, ...args) => {
  if (args[1] === 'readwrite') effects.add('storage');
  return begin(...args);
});

/** Gives the page's date. */
api.noteInput = () => {
  noteOwnTimers();
  inputs += 1;
  isHandlingInput = true;
  pressedPath = [];
  return dateNow();
};

/** The controls that will look different merely because the pointer and the focus leave them. */
api.highlightedBoxes = () =>
  select(':is(a, button, input, select, textarea, [role=button]):is(:focus, :hover)').map(element =>
    asBox(element.getBoundingClientRect()),
  );

/** Those since the last call. */
api.takeEffects = () => {
  const state = { form: fieldValues(), storage: storedText() };
  for (const effect in lastState) if (state[effect] !== lastState[effect]) effects.add(effect);
  lastState = state;
  const taken = [...effects];
  effects.clear();
  return taken;
};
