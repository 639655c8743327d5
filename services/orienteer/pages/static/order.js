// Tapping a variable gives it the next place, and tapping it again takes that away. The menus do the same.

const list = document.querySelector(".steps");
const menus = [...list.querySelectorAll("select")];
const nameOf = (menu) => menu.closest("li").querySelector("b").textContent;
const placesTaken = () => [...new Set(menus.map((menu) => Number(menu.value)).filter(Boolean))].sort((a, b) => a - b);

function describe() {
  const groups = placesTaken().map((place) => menus.filter((menu) => Number(menu.value) === place).map(nameOf));
  document.querySelector(".so-far").textContent = groups.map((names) => names.join(" and ")).join(", then ");
}

function toggle(menu) {
  const placed = Boolean(menu.value);
  menu.value = "";
  const taken = placesTaken();
  for (const other of menus) if (other.value) other.value = taken.indexOf(Number(other.value)) + 1;
  if (!placed) menu.value = taken.length + 1;
  describe();
}

for (const menu of menus) {
  menu.closest("li").addEventListener("click", (event) => {
    if (!menu.contains(event.target)) toggle(menu);
  });
}
list.addEventListener("change", describe);
list.classList.add("tappable");
document.querySelector(".by-tapping").hidden = false;
describe();
