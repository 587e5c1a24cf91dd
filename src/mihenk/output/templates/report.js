const root = document.documentElement;
document.querySelector(".theme").addEventListener("click", () => {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const isDark = root.style.colorScheme ? root.style.colorScheme === "dark" : prefersDark;
  root.style.colorScheme = isDark ? "light" : "dark";
});

// A frame opens large, and the arrow keys go through those beside it.
const lightbox = document.querySelector(".lightbox");
let enlarged;

function enlarge(figure) {
  if (!figure) return;
  enlarged = figure;
  const full = document.getElementById(figure.querySelector("a").hash.slice(1)) ?? figure;
  const copy = full.cloneNode(true);
  copy.removeAttribute("id");
  copy.querySelector("a").removeAttribute("href");
  lightbox.replaceChildren(copy);
  if (!lightbox.open) lightbox.showModal();
}

for (const link of document.querySelectorAll(".frames a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    enlarge(link.parentElement);
  });
}
lightbox.addEventListener("click", () => lightbox.close());
lightbox.addEventListener("keydown", ({ key }) => {
  if (key === "ArrowLeft") enlarge(enlarged.previousElementSibling);
  if (key === "ArrowRight") enlarge(enlarged.nextElementSibling);
});
