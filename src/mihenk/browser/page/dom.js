// The files of this folder are joined into one function that runs before the page's own scripts.
// What they put on `api` can be called from Python.

const shadowRoots = new Set();
const rootListeners = [];

/** Replace a method. `replacement` gets the original, bound, and then the arguments. */
function wrap(owner, name, replacement) {
  const original = owner?.[name];
  if (!original) return;
  owner[name] = function (...args) {
    return replacement.call(this, original.bind(this), ...args);
  };
}

wrap(Element.prototype, 'attachShadow', (attach, options) => {
  const root = attach(options);
  shadowRoots.add(root);
  rootListeners.forEach(listener => listener(root));
  return root;
});

function roots() {
  return [document, ...[...shadowRoots].filter(root => root.isConnected)];
}

function rootsWithFrames() {
  const framed = [...document.querySelectorAll('iframe')].map(frame => frame.contentDocument);
  return [...roots(), ...framed.filter(Boolean)];
}

function select(selector) {
  return roots().flatMap(root => [...root.querySelectorAll(selector)]);
}

function parentOf(node) {
  return node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;
}

function* lineage(element) {
  for (let node = element; node; node = parentOf(node)) yield node;
}

function describe(node) {
  const element = node instanceof Element ? node : node?.parentElement;
  if (!element) return 'a removed element';
  const classes = [...element.classList].slice(0, 2).map(name => `.${name}`).join('');
  return element.localName + (element.id ? `#${element.id}` : classes);
}

function isDisplayed(element) {
  return element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

const asBox = ({ x, y, width, height }) => [x, y, width, height];

function inViewport({ left, top, right, bottom, width, height }) {
  return width > 0 && height > 0 && right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
}

function areaInViewport(element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return (
    Math.max(0, Math.min(right, innerWidth) - Math.max(left, 0)) *
    Math.max(0, Math.min(bottom, innerHeight) - Math.max(top, 0))
  );
}

api.isSelector = selector => {
  try {
    document.createDocumentFragment().querySelector(selector);
    return true;
  } catch {
    return false;
  }
};
