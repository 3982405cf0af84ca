// Applies the chosen theme. It is a classic script so that it runs before the first paint.

{
  const root = document.documentElement;
  root.style.colorScheme = localStorage.getItem("laltweb-theme") ?? "";

  addEventListener("click", ({ target }) => {
    if (!(target instanceof Element && target.closest("#theme"))) return;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const next = (root.style.colorScheme || system) === "dark" ? "light" : "dark";
    root.style.colorScheme = next === system ? "" : next;
    localStorage.setItem("laltweb-theme", root.style.colorScheme);
  });
}
