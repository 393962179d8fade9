const PRINTED_WIDTH = 670; // pixels between the margins of A4 or Letter paper
const collator = new Intl.Collator("en", { numeric: true });

// A cell sorts by the numbers in its key, or else by the number that it begins with, and then by its text.
function keyOf(cell) {
  if (cell.dataset.key) return cell.dataset.key.split(" ").map(Number);
  const number = parseFloat(cell.textContent);
  return Number.isNaN(number) ? [1, 0] : [0, number];
}

function compare(a, b) {
  const other = keyOf(b);
  const difference = keyOf(a).map((part, place) => part - other[place]).find(Boolean);
  return difference ?? collator.compare(a.textContent, b.textContent);
}

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.children) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = heading.closest("table").tBodies[0];
  const column = heading.cellIndex;
  const isBlank = (row) => row.cells[column].textContent === "";
  const order = (a, b) => isBlank(a) - isBlank(b) || sign * compare(a.cells[column], b.cells[column]);
  body.append(...[...body.rows].sort(order));
}

// A row stays if it holds every word. A word such as n=8 must match whole, so that it does not find n=80.
function filterBy(input) {
  const words = input.value.toLowerCase().replace(/\s*=\s*/g, "=").split(/\s+/).filter(Boolean);
  const rows = [...input.closest("details").querySelector("tbody").rows];
  for (const row of rows) {
    const text = [...row.cells].flatMap((cell) => [...cell.childNodes].map((node) => node.textContent)).join(" ").toLowerCase();
    const whole = text.split(/,?\s+|[()]/);
    row.hidden = !words.every((word) => (/=./.test(word) ? whole.includes(word) : text.includes(word)));
  }
  input.nextElementSibling.value = words.length ? `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows` : "";
}

// Where a table scrolls sideways, its first column stays, and takes over what names each row.
function markIfWide(box) {
  box.classList.remove("wide");
  box.classList.toggle("wide", box.scrollWidth > box.clientWidth);
}

for (const heading of document.querySelectorAll("thead th")) heading.addEventListener("click", () => sortBy(heading));
for (const input of document.querySelectorAll(".filter input")) input.addEventListener("input", () => filterBy(input));
for (const link of document.querySelectorAll("a.png")) link.href = link.closest("figure").querySelector("img").src;

const boxes = [...document.querySelectorAll("details .scroll")];
for (const box of boxes) box.closest("details").addEventListener("toggle", () => markIfWide(box));
addEventListener("resize", () => boxes.filter((box) => box.closest("details").open).forEach(markIfWide));

for (const link of document.querySelectorAll('a[href^="#table-"]')) {
  link.addEventListener("click", () => (document.querySelector(link.hash).open = true));
}

// Paper can neither unfold nor scroll, so every table is opened, and shrunk to fit.
addEventListener("beforeprint", () => {
  const folded = [...document.querySelectorAll("details:not([open])")];
  for (const details of folded) details.open = true;
  for (const box of boxes) {
    const table = box.firstElementChild;
    box.classList.remove("wide");
    table.style.width = "min-content";
    table.style.setProperty("--printed", Math.min(1, PRINTED_WIDTH / table.offsetWidth));
    table.style.width = "";
  }
  const restore = () => {
    for (const details of folded) details.open = false;
    boxes.forEach(markIfWide);
  };
  addEventListener("afterprint", restore, { once: true });
});
