export async function switchRegion(grid, loading, loadPosters) {
  grid.innerHTML = '<div class="skeleton"></div>'.repeat(grid.children.length);
  const posters = await loadPosters();

  loading.hidden = false;
  grid.innerHTML = posters;
  loading.hidden = true;
  scrollTo(0, 0);
}
