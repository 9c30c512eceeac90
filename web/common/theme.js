import { byId } from "./dom.js";

export const HUES = 8;

/**
 * A colour of theme.css, for a canvas.
 * @param {string} name such as "ink" or "hue-3"
 * @returns {string}
 */
export function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * Follows the system's theme, and the #theme button.
 * @param {() => void} redraw is called after each change
 */
export function watchTheme(redraw) {
  const root = document.documentElement;
  const button = byId("theme", HTMLButtonElement);
  const system = matchMedia("(prefers-color-scheme: dark)");
  /** @param {boolean} isDark */
  const apply = (isDark) => {
    root.dataset.theme = isDark ? "dark" : "light";
    button.textContent = isDark ? "Light theme" : "Dark theme";
  };
  apply(system.matches);
  system.addEventListener("change", () => {
    apply(system.matches);
    redraw();
  });
  button.addEventListener("click", () => {
    apply(root.dataset.theme !== "dark");
    redraw();
  });
}
