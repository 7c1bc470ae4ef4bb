const table = document.getElementById("kernels");
const headings = [...table.tHead.rows[0].cells];

function compare(one, other) {
  if ("value" in one.dataset) return one.dataset.value - other.dataset.value;
  return one.textContent.localeCompare(other.textContent, "en", { numeric: true });
}

headings.forEach((heading, column) => {
  heading.addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const body = table.tBodies[0];
    const rows = [...body.rows].sort((a, b) => sign * compare(a.cells[column], b.cells[column]));
    rows.forEach((row) => body.append(row));
  });
});

const filter = document.getElementById("filter");
filter.addEventListener("input", () => {
  const words = filter.value.toLowerCase().split(/\s+/);
  const shown = new Set();
  for (const row of table.tBodies[0].rows) {
    row.hidden = !words.every((word) => row.dataset.words.toLowerCase().includes(word));
    if (!row.hidden) shown.add(row.dataset.section);
  }
  for (const section of document.querySelectorAll("section")) section.hidden = !shown.has(section.id);
});
