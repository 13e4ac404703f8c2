import { Observable } from "./observable";
import { storedValue } from "./storage";

const system = matchMedia("(prefers-color-scheme: dark)");

/** "light", "dark", or "" to follow the system. */
export const themeChoice = storedValue("localStorage", "tidemark.theme");
export const theme = new Observable("");

function apply() {
  const chosen = themeChoice.value || (system.matches ? "dark" : "light");
  document.documentElement.dataset.theme = chosen;
  theme.set(chosen);
}

system.addEventListener("change", apply);
themeChoice.subscribe(apply);
apply();
