// An open menu closes on Escape, or on a click elsewhere.
function closeMenus(but) {
  for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = menu.contains(but);
}
document.addEventListener("click", (event) => closeMenus(event.target));
document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenus(null));

// On a phone each row of a list is a card, whose cells then need their columns' names.
const table = document.querySelector("#result_list");
if (table) {
  const names = [...table.tHead.rows[0].cells].map((cell) => cell.textContent.trim());
  for (const cell of table.tBodies[0].querySelectorAll("td")) cell.dataset.label = names[cell.cellIndex];
}
