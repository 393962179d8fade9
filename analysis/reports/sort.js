const collator = new Intl.Collator("en", { numeric: true });

function compare(a, b) {
  if (a.dataset.key === undefined) return collator.compare(a.textContent, b.textContent);
  return Number(a.dataset.key) - Number(b.dataset.key);
}

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.children) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const body = heading.closest("table").tBodies[0];
    const column = heading.cellIndex;
    body.append(...[...body.rows].sort((a, b) => sign * compare(a.cells[column], b.cells[column])));
  });
}
