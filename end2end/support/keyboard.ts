import { expect, type Locator } from "@playwright/test";

const MOST_STOPS = 200;

/** Presses Tab until the control has the focus, which must show. */
export async function reach(control: Locator) {
  await expect(control).toBeEnabled();
  const hasFocus = () => control.evaluate((it) => it === document.activeElement);
  for (let stops = 0; stops < MOST_STOPS && !(await hasFocus()); stops++)
    await control.page().keyboard.press("Tab");
  await expect(control).toBeFocused();
  // A file's picker shows only as its label, and a zone's ring is its border, drawn thicker.
  await expect(control.locator("xpath=. | ancestor::label").first()).toBeInViewport();
  const hasRing = await control.evaluate((it) => {
    const area = it.querySelector(".area");
    if (area) return getComputedStyle(area).strokeWidth === "4px";
    return [it, it.closest("label") ?? it].some(
      (shown) => getComputedStyle(shown).outlineStyle !== "none",
    );
  });
  expect(hasRing, `a focus ring on ${control}`).toBe(true);
}

export async function press(control: Locator, key = "Enter") {
  await reach(control);
  await control.page().keyboard.press(key);
}

/** In a closed list, typing chooses the option that starts so. */
export async function type(control: Locator, text: string) {
  await reach(control);
  await control.page().keyboard.type(text);
}
