const root = document.documentElement;
document.querySelector(".theme").addEventListener("click", () => {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const isDark = root.style.colorScheme ? root.style.colorScheme === "dark" : prefersDark;
  root.style.colorScheme = isDark ? "light" : "dark";
});

// A link opens the folds around what it leads to, and the fold that it names.
function unfold(hash) {
  let fold = document.getElementById(hash.slice(1))?.closest("details");
  for (; fold; fold = fold.parentElement.closest("details")) fold.open = true;
}
for (const link of document.querySelectorAll("a[href^='#']:not(.screen)")) {
  link.addEventListener("click", () => unfold(link.hash));
}
unfold(location.hash);

// A frame opens large, and the arrow keys go through those beside it.
const lightbox = document.querySelector(".lightbox");
const [previous, next] = lightbox.querySelectorAll(".previous, .next");
let enlarged;

function enlarge(figure) {
  if (!figure) return;
  enlarged = figure;
  const full = document.getElementById(figure.querySelector("a").hash.slice(1)) ?? figure;
  const copy = full.cloneNode(true);
  copy.removeAttribute("id");
  copy.querySelector("a").removeAttribute("href");
  lightbox.querySelector("figure").replaceWith(copy);
  const row = [...figure.parentElement.children];
  lightbox.querySelector("output").value = `${row.indexOf(figure) + 1} of ${row.length}`;
  // A button that is really disabled loses the focus, and the dialog its keys.
  previous.ariaDisabled = !figure.previousElementSibling;
  next.ariaDisabled = !figure.nextElementSibling;
  if (lightbox.open) return;
  lightbox.showModal();
  // Not `autofocus`, which the browser also tries as the page loads, and may complain of.
  lightbox.querySelector(".close").focus();
}

for (const link of document.querySelectorAll(".frames a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    enlarge(link.parentElement);
  });
}
previous.addEventListener("click", () => enlarge(enlarged.previousElementSibling));
next.addEventListener("click", () => enlarge(enlarged.nextElementSibling));
lightbox.querySelector(".close").addEventListener("click", () => lightbox.close());
lightbox.addEventListener("click", ({ target, detail }) => {
  // The second half of a double click on a thumbnail lands here.
  if (detail < 2 && !target.closest(".tools")) lightbox.close();
});
document.addEventListener("keydown", ({ key }) => {
  if (lightbox.open) ({ ArrowLeft: previous, ArrowRight: next })[key]?.click();
});
