// The shape of each element as drawn, and how far the art inside it is stretched.

const ART = 'img, svg, canvas, video, image';
const LEAST_ART_SHARE = 0.25; // of the element's area: a badge or a rule may be any shape

// How the largest picture on each canvas was stretched when it was drawn there.
const canvasDrawings = new WeakMap();
wrap(CanvasRenderingContext2D.prototype, 'drawImage', function (draw, source, ...place) {
  draw(source, ...place);
  const whole = naturalSize(source);
  const [from, to] =
    place.length === 8 ? [place.slice(2, 4), place.slice(6)] : [whole, place.length === 4 ? place.slice(2) : whole];
  const area = Math.abs(to[0] * to[1]);
  if (area < LEAST_ART_SHARE * this.canvas.width * this.canvas.height) return;
  const stretch = Math.abs(to[0] / to[1] / (from[0] / from[1])) * stretchOf(this.getTransform());
  canvasDrawings.set(this.canvas, stretch);
});

function naturalSize(media) {
  return [
    media.naturalWidth ?? media.videoWidth ?? media.width,
    media.naturalHeight ?? media.videoHeight ?? media.height,
  ];
}

/** Horizontal scale over vertical. A rotation, in depth too, stretches nothing. */
function stretchOf({ m11, m12, m13, m21, m22, m23 }) {
  return Math.hypot(m11, m12, m13) / Math.hypot(m21, m22, m23);
}

function ownTransform(style) {
  const matrix = new DOMMatrix();
  if (style.scale !== 'none') matrix.scaleSelf(...style.scale.split(' ').map(Number));
  return style.transform === 'none' ? matrix : matrix.multiply(new DOMMatrix(style.transform));
}

function transformOf(element, known) {
  if (!element) return new DOMMatrix();
  if (!known.has(element)) {
    const outer = transformOf(parentOf(element), known);
    known.set(element, outer.multiply(ownTransform(getComputedStyle(element))));
  }
  return known.get(element);
}

/** The size before transforms, in fractions of a pixel, of the `border`, `padding` or `content` box. */
function layoutSize(style, box) {
  const sum = (prefix, sides, suffix = '') =>
    sides.reduce((total, side) => total + parseFloat(style[prefix + side + suffix]), 0);
  return [['width', ['Left', 'Right']], ['height', ['Top', 'Bottom']]].map(([length, sides]) => {
    const [padding, border] = [sum('padding', sides), sum('border', sides, 'Width')];
    const content = parseFloat(style[length]) - (style.boxSizing === 'border-box' ? padding + border : 0);
    return content + { content: 0, padding, border: padding + border }[box];
  });
}

// Each piece of art gives `drawn`, its width over height on screen, and either `natural`, the same
// as it was made, or the `source` to load for that once the recording is over.

function mediaArt(element, style) {
  const [width, height] = layoutSize(style, 'content');
  if (element instanceof SVGElement) {
    const isFree = element.getAttribute('preserveAspectRatio') === 'none';
    if (element.localName === 'image') {
      const stretch = stretchOf(element.getCTM());
      return isFree ? { drawn: (width / height) * stretch, source: element.href.baseVal } : { drawn: stretch, natural: 1 };
    }
    const view = element.viewBox.baseVal;
    return isFree && view?.width ? { drawn: width / height, natural: view.width / view.height } : { drawn: 1, natural: 1 };
  }
  const [naturalWidth, naturalHeight] = naturalSize(element);
  const natural = naturalWidth / naturalHeight;
  const drawn = (style.objectFit === 'fill' ? width / height : natural) * (canvasDrawings.get(element) || 1);
  // An SVG file usually keeps its own shape in any box, which only its text can tell.
  const mayKeepShape = style.objectFit === 'fill' && /svg|^blob:/i.test(element.currentSrc?.slice(0, 2000));
  return { drawn, natural, source: mayKeepShape && Math.abs(drawn / natural - 1) > 0.005 ? element.currentSrc : null };
}

function* backgroundArt(style) {
  if (!style.backgroundImage.includes('url(')) return;
  const layers = style.backgroundImage.match(/(?:"(?:\\.|[^"\\])*"|\((?:"(?:\\.|[^"\\])*"|[^()"]|\([^()]*\))*\)|[^,])+/g);
  const sizes = style.backgroundSize.split(', ');
  const box = layoutSize(style, 'padding');
  for (const [index, layer] of layers.entries()) {
    const source = layer.match(/url\("((?:\\.|[^"\\])*)"\)/)?.[1].replace(/\\(.)/g, '$1');
    if (!source) continue;
    const [width, height] = sizes[index % sizes.length]
      .split(' ')
      .map((length, axis) => parseFloat(length) * (length.endsWith('%') ? box[axis] / 100 : 1));
    yield width && height ? { drawn: width / height, source } : { drawn: 1, natural: 1 };
  }
}

function* artWithin(element, known) {
  const least = LEAST_ART_SHARE * element.clientWidth * element.clientHeight;
  for (const part of [...partsOf(element), ...element.querySelectorAll('svg image')]) {
    const { width, height } = part.getBoundingClientRect();
    if (width * height < least && part !== element) continue;
    if (!isDisplayed(part)) continue;
    const style = getComputedStyle(part);
    const stretch = stretchOf(transformOf(part.ownerSVGElement ?? part, known));
    const found = part.matches(ART)
      ? [mediaArt(part, style)]
      : [style, getComputedStyle(part, '::before'), getComputedStyle(part, '::after')].flatMap(
          layer => [...backgroundArt(layer)],
        );
    for (const art of found) yield { ...art, drawn: art.drawn * stretch, element: describe(part), part };
  }
}

/** A view transition draws pictures of the elements, which its own animations may stretch. */
function* viewTransitionArt(elements) {
  const isNamed = name => name === 'root' || elements.some(element =>
    [...lineage(element)].some(node => getComputedStyle(node).viewTransitionName === name));
  const pseudos = new Set(animations.map(animation => animation.effect.pseudoElement));
  for (const pseudo of pseudos) {
    const name = pseudo?.match(/^::view-transition-(?:old|new)\((.+)\)/)?.[1];
    if (!name || !isNamed(name)) continue;
    const drawn = stretchOf(ownTransform(getComputedStyle(document.documentElement, pseudo)));
    yield { drawn, natural: 1, element: pseudo, part: document.documentElement };
  }
}

/** Each shape once, by an element that is in view if there is one. */
function distinct(shapes, layout, key) {
  const kind = ({ drawn, natural, source }) => `${(drawn / (natural ?? 1)).toFixed(3)} ${source}`;
  const isInView = part => hasArea(clipped(part.getBoundingClientRect(), layout.around(part)));
  return [...Map.groupBy(shapes, kind).values()].map((alike, index) => {
    const inView = alike.find(({ part }) => isInView(part));
    const { part, ...shape } = inView ?? alike[0];
    subjects.set(`${key} ${index}`, { element: part });
    return { ...shape, key: `${key} ${index}`, in_view: Boolean(inView) };
  });
}

/** Art costs far more than a box, so it is looked for `everywhere` only once, at the end. */
api.shapes = (matched, host, key, everywhere) => {
  const known = new Map();
  const elements = host.displayed ? matched.filter(isDisplayed) : [];
  const boxes = [];
  const art = [...viewTransitionArt(elements)];
  for (const element of elements) {
    const rect = element.getBoundingClientRect();
    const [width, height] = layoutSize(getComputedStyle(element), 'border');
    const drawn = (width / height) * stretchOf(transformOf(element, known)) || rect.width / rect.height;
    if (!rect.width || !rect.height) continue;
    boxes.push({ drawn, element: describe(element), part: element });
    if (everywhere || inViewport(rect)) art.push(...artWithin(element, known));
  }
  const isKnown = ({ drawn, natural, source }) => Number.isFinite(drawn) && drawn && (natural || source);
  const layout = new Layout(host);
  return {
    count: boxes.length,
    boxes: distinct(boxes, layout, `${key} box`),
    art: distinct(art.filter(isKnown), layout, `${key} art`),
  };
};

/** An image's own width over height; 'free' if it keeps its shape in any box; null if unknown. */
async function naturalShape(source) {
  const text = await fetch(source).then(
    response => (response.headers.get('content-type')?.includes('svg') ? response.text() : ''),
    () => (/\.svg\b/i.test(source) ? null : ''),
  );
  if (text === null) return null;
  const svg = text && new DOMParser().parseFromString(text, 'image/svg+xml').documentElement;
  const view = svg?.viewBox?.baseVal;
  if (view?.width) return svg.getAttribute('preserveAspectRatio') === 'none' ? view.width / view.height : 'free';
  const image = Object.assign(new Image(), { src: source });
  await image.decode();
  return image.naturalWidth / image.naturalHeight;
}

api.naturalShapes = sources =>
  Promise.all(sources.map(source => within(5000, naturalShape(source).catch(() => null))));
