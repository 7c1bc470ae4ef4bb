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
