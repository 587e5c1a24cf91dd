// Finding words in the text that elements show, and the box of each of their letters.

const NO_TEXT = 'script, style, noscript, template, head, title, desc, iframe, video, canvas, datalist';
const NO_VALUE = /^(?:checkbox|radio|range|color|file|hidden|image)$/;
const APART = '\u0001'; // between texts that do not touch: a space, or none
const UNSEEN = `${APART}\u00ad\u200b-\u200f\u2060\ufeff`;
const MOST_OCCURRENCES = 100;
const LONGEST_EXCERPT = 4000;
// Scripts that put no spaces between their words have no boundaries to respect.
const LETTER = String.raw`[[\p{L}\p{N}]--[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmr}\p{sc=Mymr}]]`;

/** Whole words only: `2 items` is not in `12 items`, nor `5` in `5.99`. */
function wordsPattern(words) {
  const isLetter = letter => new RegExp(LETTER, 'v').test(letter);
  const one = letter => {
    if (letter === ' ') return `[\\s${APART}][\\s${UNSEEN}]*`;
    const quotes = ["'\u2018\u2019", '"\u201c\u201d'].find(kinds => kinds.includes(letter));
    return quotes ? `[${quotes}]` : `\\u{${letter.codePointAt(0).toString(16)}}`;
  };
  const forms = [...new Set([words.normalize('NFC'), words.normalize('NFD')])];
  const body = forms.map(form => [...form].map(one).join(`[${UNSEEN}]*`)).join('|');
  const [first, last] = [[...words][0], [...words].at(-1)];
  const before = (isLetter(first) ? `(?<!${LETTER})` : '') + (/\d/.test(first) ? `(?<!\\d[.,]|(?:^|[\\s${APART}])[\\-\u2212])` : '');
  const after = (isLetter(last) ? `(?!${LETTER})` : '') + (/\d/.test(last) ? '(?![.,]\\d)' : '');
  return new RegExp(`${before}(?:${body})${after}`, 'gv');
}

/** As `text-transform` shows it, and of the same length. */
function transformed(text, element) {
  const { textTransform } = getComputedStyle(element);
  if (textTransform === 'none') return text;
  const language = /^(?:tr|az)\b/i.test(element.closest('[lang]')?.lang) ? 'tr' : 'en';
  const change = letter => {
    const changed = textTransform === 'lowercase' ? letter.toLocaleLowerCase(language) : letter.toLocaleUpperCase(language);
    return changed.length === letter.length ? changed : letter;
  };
  return text.replace(textTransform === 'capitalize' ? /(?<![\p{L}\p{N}'\u2019])\p{L}/gu : /\p{L}/gu, change);
}

function fieldText(field) {
  if (field.matches('select')) return field.selectedOptions[0]?.label ?? '';
  if (field.matches('option')) return field.label;
  if (NO_VALUE.test(field.type)) return '';
  return (field.type === 'password' ? '\u2022'.repeat(field.value.length) : field.value) || field.placeholder;
}

function* generatedRun(element, wanted) {
  const style = generatedStyles(element).find(([pseudo]) => pseudo === wanted)?.[1];
  const text = style?.content.match(/^"((?:\\.|[^"\\])*)"/)?.[1].replace(/\\(["\\])/g, '$1');
  // Icon fonts keep their pictures in the private use area.
  if (text && !/\p{Co}/u.test(text)) yield { element, pseudo: wanted, text };
}

/** The runs of text in an element, in the order in which they are read. */
function* runsOf(element) {
  if (element.matches(NO_TEXT)) return;
  const isList = element.matches('select') && (element.multiple || element.size > 1);
  if (element.matches('input, textarea, select, option') && !isList) {
    yield { element, text: fieldText(element) };
    return;
  }
  yield* generatedRun(element, '::before');
  for (const node of drawnChildren(element)) {
    if (node instanceof Element) yield* runsOf(node);
    else if (node instanceof Text) yield { element, node, text: node.data };
  }
  yield* generatedRun(element, '::after');
}

function placeRun(run, layout) {
  const { element, node, text } = run;
  if (!text.trim()) return { ...run, rects: [], shows: true };
  const displayed = layout.host.displayed && displaysText(element);
  const rects = !displayed ? [] : node ? rectsOfText(node) : [element.getBoundingClientRect()].filter(hasArea);
  return { ...run, rects, shows: rects.some(rect => !barrierTo(rect, layout.inside(element))) };
}

/** The runs as one text, as written and as shown. Each run gets its `start` there. */
function joined(runs) {
  let [written, shown, last] = ['', '', null];
  const placed = runs.map(run => {
    const [next] = run.rects;
    const gap = next && last && Math.min(Math.abs(next.left - last.right), Math.abs(last.left - next.right));
    const touches = next && last && run.node && gap < 2 && next.top < last.bottom - 4 && next.bottom > last.top + 4;
    const between = touches ? '' : APART;
    const start = written.length + between.length;
    written += between + run.text;
    shown += between + transformed(run.text, run.element);
    last = run.node ? run.rects.at(-1) : null;
    return { ...run, start };
  });
  return { runs: placed, written, shown };
}

/** For each place where the words stand, the part of each run that they take. */
function occurrences(pattern, { runs, written, shown }) {
  const found = new Map([...written.matchAll(pattern), ...shown.matchAll(pattern)].map(match => [match.index, match[0].length]));
  return [...found].map(([index, length]) => () =>
    runs
      .map(run => ({ ...run, start: Math.max(0, index - run.start), end: Math.min(run.text.length, index + length - run.start) }))
      .filter(({ text, start, end }) => start < end && text.slice(start, end).trim()),
  );
}

/** The letters of a field have no boxes to ask for, so each word's is worked out from the font. */
function* wordsInField({ element, pseudo, text, start, end }) {
  const [rect, style] = [edgesOf(element.getBoundingClientRect()), getComputedStyle(element)];
  if (pseudo || element.matches('textarea')) {
    const scrolls = element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1;
    yield scrolls && !pseudo ? null : rect;
    return;
  }
  const pen = new OffscreenCanvas(1, 1).getContext('2d');
  pen.font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  pen.letterSpacing = `${parseFloat(style.letterSpacing) || 0}px`;
  const shown = transformed(text, element);
  const widthTo = at => pen.measureText(shown.slice(0, at)).width - Math.abs(element.scrollLeft);
  const room = element.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
  const origin = rect.left + element.clientLeft + parseFloat(style.paddingLeft) + parseFloat(style.textIndent);
  const isPlain = /^(?:text|search|email|url|tel|number)$/.test(element.type);
  const startsLeft = isPlain && style.direction === 'ltr' && /start|left/.test(style.textAlign);
  for (const { 0: word, index } of text.slice(start, end).matchAll(/\S+/g)) {
    const [from, to] = [widthTo(start + index), widthTo(start + index + word.length)];
    const across = startsLeft && { left: origin + from, right: origin + to };
    yield { ...rect, ...across, isCut: from < -2 || to > room + 2 };
  }
}

/** A line's box is taller than its letters, and often clipped a little with no harm. */
function letterBand(rect, element) {
  const spare = Math.max(0, rect.bottom - rect.top - 0.8 * parseFloat(getComputedStyle(element).fontSize));
  return { ...edgesOf(rect), top: rect.top + spare / 2, bottom: rect.bottom - spare / 2 };
}

function* lettersOf(span) {
  const { node, element, text, start, end } = span;
  if (!node) {
    const isOneLine = element.matches('input, select');
    for (const rect of wordsInField(span)) yield { element, rect, band: isOneLine ? letterBand(rect, element) : rect, isMark: false };
    return;
  }
  for (const { segment, index } of new Intl.Segmenter().segment(text.slice(start, end))) {
    if (new RegExp(`^[\\s${UNSEEN}]`).test(segment)) continue;
    const rect = rectsOfText(node, start + index, start + index + segment.length).at(-1);
    if (rect) yield { element, rect, band: letterBand(rect, element), isMark: !/[\p{L}\p{N}]/u.test(segment) };
  }
}

/** An underline changes with its letters, and would pass for them. */
function inkRect({ element, rect, isMark }) {
  const isUnderlined = !isMark && [...lineage(element)].some(one => getComputedStyle(one).textDecorationLine.includes('underline'));
  return isUnderlined ? { ...edgesOf(rect), bottom: rect.top + 0.75 * (rect.bottom - rect.top) } : rect;
}

function examineWords(spans, layout) {
  const absent = spans.find(span => !span.rects.length);
  if (absent) return { state: whyNotDisplayed(absent.element, layout.host), element: describe(absent.element) };
  const letters = spans.flatMap(span => [...lettersOf(span)]);
  if (letters.some(({ rect }) => !rect)) return { state: 'unknown' };
  if (!letters.length || letters.some(({ rect }) => rect.bottom - rect.top < 5)) return { state: 'of no size' };
  const body = [];
  for (const { element, rect, band } of letters) {
    if (rect.isCut) return { state: 'clipped', by: describe(element) };
    const clippers = layout.inside(element);
    if (shareInView(band, clippers).share < 0.6) return whyOutOfView(band, clippers, layout);
    body.push(layout.box(clipped(band, clippers)));
  }
  const { element } = spans[0];
  return {
    state: 'in view',
    share: 1,
    area: letters.map(letter => layout.box(clipped(inkRect(letter), layout.inside(letter.element)))),
    body,
    marks: letters.map(({ isMark }) => isMark),
    fill: element instanceof SVGElement ? 0 : fillOf(element),
    opacity: opacityOf(element),
  };
}

/** Each occurrence of the words in the elements, and the text that these do show. */
api.wordSubjects = (elements, host, key, words) => {
  const [layout, pattern, all] = [new Layout(host), wordsPattern(words), new Set(elements)];
  const outermost = elements.filter(element => ![...lineage(element)].slice(1).some(one => all.has(one)));
  const [places, texts] = [[], []];
  for (const element of outermost) {
    const runs = [...runsOf(element)].map(run => placeRun(run, layout));
    const showing = joined(runs.filter(run => run.shows));
    const found = occurrences(pattern, showing);
    places.push(...(found.length ? found : occurrences(pattern, joined(runs))));
    texts.push(showing.shown.replace(/[\s\u0001]+/g, ' ').trim());
  }
  const isNear = spans => spans.some(({ rects }) => rects.some(inViewport));
  const ranked = places.slice(0, 20 * MOST_OCCURRENCES).map(place => place()).sort((a, b) => isNear(b) - isNear(a));
  if (outermost.length) subjects.set(key, { element: outermost[Math.max(0, texts.findIndex(Boolean))] });
  return {
    matches: elements.length,
    texts: texts.filter(Boolean).slice(0, 20).map(text => text.slice(0, LONGEST_EXCERPT)),
    subjects: ranked.slice(0, MOST_OCCURRENCES).map((spans, index) => {
      subjects.set(`${key} ${index}`, { element: spans[0].element, spans });
      return { key: `${key} ${index}`, element: describe(spans[0].element), ...examineWords(spans, layout) };
    }),
  };
};
