// What makes a page wider than its screen, and text that is cut off with no sign of it.

const CUT_SLACK = 2; // pixels
const COLLAPSED = 4; // a panel that shows no more than this is meant to be shut
const CAROUSEL_NAME = /carousel|slider|slides|swiper|marquee|ticker/i;
const ARROW = /next|prev|arrow|chevron|[‹›«»<>←→❮❯◀▶]/i;

const between = (element, outer) => {
  const line = [...lineage(element)];
  return outer ? line.slice(0, line.indexOf(outer)) : line;
};

/** An ellipsis is drawn only by the block that holds the line, and never by a flex or grid box. */
function endsInEllipsis(element, panel, isAcross) {
  const line = [...between(element, panel), panel].filter(Boolean).map(one => getComputedStyle(one));
  if (!isAcross) return line.some(style => style.webkitLineClamp !== 'none');
  const block = line.find(style => !['inline', 'contents'].includes(style.display));
  return block.textOverflow !== 'clip' && block.overflowX !== 'visible' && !/flex|grid/.test(block.display);
}

/** Buttons to step through it, near enough to belong to it. */
function hasArrows(panel) {
  const around = [...lineage(panel)].slice(0, 3).findLast(one => !one.matches('body, html, main')) ?? panel;
  const controls = [...allIn(around, 'a, button, [role=button]'), panel.previousElementSibling, panel.nextElementSibling];
  return controls.some(one => one && ARROW.test(`${one.ariaLabel} ${one.id} ${one.getAttribute('class')} ${one.textContent.trim().slice(0, 20)}`));
}

/** The text lies on something that is moved past the opening: a carousel's track, or a ticker. */
function isOnTrack(element, panel, isAcross) {
  const [along, level] = isAcross ? ['left', 'top'] : ['top', 'left'];
  const holdsSlides = track => {
    const slides = [...track.children].map(slide => slide.getBoundingClientRect()).filter(hasArea);
    const [first, second] = slides;
    const isAlike = one => Math.abs(one[level] - first[level]) < 1 && (isAcross || Math.abs(one.height - first.height) < 1);
    return slides.length > 1 && second[along] !== first[along] && slides.every(isAlike);
  };
  const isNamed = one => CAROUSEL_NAME.test(`${one.localName} ${one.getAttribute('class')} ${one.ariaRoleDescription}`);
  const isCarried = track => {
    const style = getComputedStyle(track);
    if (isTransformed(style) && style.animationName !== 'none') return true;
    // A slide's own text must fit it.
    if (track === element) return false;
    if (isNamed(track) && track.children.length > 1) return true;
    const moves = isTransformed(style) || /transform|translate/.test(style.transitionProperty);
    return holdsSlides(track) && (moves || (isAcross && panel && (isNamed(panel) || hasArrows(panel))));
  };
  return [...between(element, panel), panel].filter(Boolean).some(isCarried);
}

/** It fades out, or a control beside it opens it. */
function opensFurther(panel) {
  const fades = generatedStyles(panel).some(([, style]) => style.backgroundImage.includes('gradient'));
  const isControl = one =>
    one?.ariaExpanded === 'false' || (one?.matches('a:not([href]), a[href^="#"], button, label') && /\b(?:more|expand|show all)\b/i.test(one.textContent));
  const next = panel.nextElementSibling;
  const named = panel.id && panel.getRootNode().querySelector(`[aria-controls~="${CSS.escape(panel.id)}"][aria-expanded=false]`);
  const beside = [panel.previousElementSibling, next, next?.firstElementChild];
  return fades || getComputedStyle(panel).maskImage !== 'none' || named || beside.some(isControl);
}

/** The first clipper on this axis that takes some of the line for good, and how much. */
function cutOf(band, clippers, index) {
  const { start, end } = SIDES[index];
  for (const clipper of clippers.filter(one => one.axes[index])) {
    const { from, to, scrolls } = clipper.axes[index];
    const [first, last] = scrolls ?? [from, to];
    const lost = Math.max(first - band[start], band[end] - last);
    if (lost > CUT_SLACK) return { clipper, lost, isWhole: band[start] >= last || band[end] <= first };
    if (scrolls) break;
  }
  return null;
}

function* cutTexts(layout) {
  const own = clippers => clippers.slice(0, clippers.length - layout.host.clippers.length);
  const showsText = new Set();
  const cuts = [];
  for (const { node, element, text } of runsOf(document.body ?? document.documentElement)) {
    if (!node || !text.trim() || element instanceof SVGElement || !displaysText(element)) continue;
    const clippers = own(layout.inside(element));
    if (clippers.some(({ axes }) => axes.some(axis => axis && axis.to - axis.from <= COLLAPSED))) continue;
    if (getComputedStyle(element).color === 'rgba(0, 0, 0, 0)') continue;
    // Kept spaces hang over the end of a line.
    const start = text.length - text.trimStart().length;
    for (const rect of rectsOfText(node, start, text.trimEnd().length)) {
      const band = letterBand(rect, element);
      const [across, down] = [0, 1].map(index => cutOf(band, clippers, index));
      const cut = across?.isWhole || !down ? across : down;
      if (!cut?.isWhole) clippers.forEach(clipper => showsText.add(clipper.element));
      if (cut) cuts.push({ node, element, ...cut, isAcross: cut === across });
    }
  }
  const reported = new Set();
  for (const cut of cuts) {
    const { element, clipper, isWhole, isAcross } = cut;
    const panel = clipper.element;
    if (reported.has(element)) continue;
    if (isWhole) {
      // Text that is wholly out of sight was put there on purpose, unless it just ran out of room.
      const isPlaced = between(element, panel).map(one => getComputedStyle(one)).some(style => isOutOfFlow(style) || isTransformed(style));
      if (!panel || !showsText.has(panel) || isPlaced) continue;
    }
    if (endsInEllipsis(element, panel, isAcross) || isOnTrack(element, panel, isAcross)) continue;
    if (panel && !isAcross && opensFurther(panel)) continue;
    reported.add(element);
    yield cut;
  }
}

/** The outermost of what reaches furthest past the edge, and is not inside a scroller. */
function widestElement(layout, width) {
  let [widest, furthest] = [null, 0];
  const consider = (element, rect, clippers) => {
    const { left, right } = clipped(rect, clippers.filter(clipper => clipper.element));
    const isRightToLeft = getComputedStyle(document.body).direction === 'rtl';
    const past = isRightToLeft ? -left - scrollX : right + scrollX - width;
    if (past > furthest + 0.5) [widest, furthest] = [element, past];
  };
  for (const element of select('*').filter(one => one.checkVisibility() && getComputedStyle(one).position !== 'fixed')) {
    consider(element, element.getBoundingClientRect(), layout.around(element));
    for (const node of element.childNodes) {
      if (node instanceof Text) rectsOfText(node).forEach(rect => consider(element, rect, layout.inside(element)));
    }
  }
  return widest;
}

/** `screenWidth` is given for the top frame alone: any other may be meant to scroll. */
api.overflow = (host, key, screenWidth) => {
  const layout = new Layout(host);
  const found = { excess: 0, widest: '', unscaled: false, cuts: [] };
  if (!host.displayed) return found;
  if (screenWidth) {
    const page = document.scrollingElement ?? document.documentElement;
    const scrolls = !/hidden|clip/.test(getComputedStyle(viewportOwner()).overflowX);
    // A phone does not scroll what is too wide: it widens the viewport, and zooms out.
    found.excess = Math.max(scrolls ? page.scrollWidth : 0, innerWidth) - screenWidth;
    found.unscaled = page.clientWidth > screenWidth + 1;
    const widest = found.excess > 1 && widestElement(layout, screenWidth);
    subjects.set(key, { element: widest || page });
    found.widest = widest ? describe(widest) : '';
  }
  found.cuts = [...cutTexts(layout)].map(({ node, element, clipper }, index) => {
    subjects.set(`${key} ${index}`, { element });
    const by = clipper.element ? describe(clipper.element) : '';
    return { key: `${key} ${index}`, text: node.data.trim().slice(0, LONGEST_EXCERPT), by };
  });
  return found;
};
