// A bill is printed by the browser, and a meal asks only for the options of the parts that are picked.

function showOptions() {
  const parts = [...document.querySelectorAll('[name^="part."]:checked')].map((part) => part.getAttribute("value"));
  for (const group of document.querySelectorAll("[data-with-parts]")) {
    /** @type {string[]} */
    const owners = JSON.parse(group.getAttribute("data-with-parts") ?? "[]");
    group.toggleAttribute("hidden", !owners.some((id) => parts.includes(id)));
  }
}

document.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("[data-print]")) print();
});
document.addEventListener("change", showOptions);
document.addEventListener("page-shown", showOptions);
showOptions();
