import { join } from "node:path";
import type { Page } from "@playwright/test";
import { generate } from "../support/files.ts";
import { press, reach, type } from "../support/keyboard.ts";
import { PASSWORD } from "../support/server.ts";
import {
  button,
  cards,
  expect,
  heading,
  hydrated,
  link,
  open,
  picker,
  region,
  rows,
  test,
} from "../support/test.ts";
import { stock, tile } from "../support/warehouse.ts";

async function goTo(page: Page, name: string) {
  await press(link(page.getByRole("navigation", { name: "Main" }), name));
  await expect(heading(page)).toHaveText(name);
}

test("a librarian uploads, finds and queries by keyboard alone", async ({
  page,
  server,
  folder,
}) => {
  await server.addUser("admin");
  await server.addUser("librarian");
  await open(page, "/");
  await type(page.getByLabel("Name"), "librarian");
  await type(page.getByLabel("Password"), `${PASSWORD}\n`);
  await expect(heading(page)).toHaveText("Library");
  await hydrated(page);

  await press(link(page, "Upload families"));
  await expect(page.locator("main > :first-child")).toBeFocused();
  await page.keyboard.press("Tab");
  await expect(await picker(page, "Choose a folder")).toBeFocused();
  const chooser = page.waitForEvent("filechooser");
  await press(await picker(page, "Choose files"), "Space");
  await (await chooser).setFiles(generate(join(folder, "files"), 12));
  await expect(page.getByRole("status")).toHaveText(/^Uploaded: 12 families/);

  await goTo(page, "Library");
  await press(link(region(page, "Category"), /^Doors/));
  await expect(page).toHaveURL("/?category=Doors");
  const [[name]] = await server.sql("SELECT min(family) FROM families WHERE category = 'Doors'");
  await page.keyboard.type(`/"${name}"`);
  await expect(page).toHaveURL(/q=%22.*%22/);
  await expect(cards(page)).toHaveText([name]);
  await press(link(page, name).filter({ has: page.locator("strong") }));
  await expect(heading(page)).toHaveText(name);

  await goTo(page, "Query");
  await type(page.getByLabel("Category"), "Doors");
  await type(page.getByRole("combobox", { name: "Add a condition" }), "Width");
  await expect(page.getByRole("listbox").locator(".clip").first()).toHaveText("Width");
  await page.keyboard.press("Enter");
  await expect(page.getByLabel("Value")).toBeFocused();
  await page.keyboard.type("1 mm");
  await expect(page.locator("pre")).toContainText(`"Width" >= mm(1)`);
  await press(button(page, "Save"));
  await type(page.getByRole("dialog").getByLabel("Name"), "All doors\n");
  await expect(heading(page)).toHaveText("All doors");
});

test("a supervisor follows goods, acknowledges an alert and adds a rule by keyboard alone", async ({
  page,
  server,
  signInAs,
}) => {
  await signInAs("supervisor");
  await stock(server);
  await open(page, "/warehouses");
  await press(link(page, "North").first());
  await press(tile(page, "cage"));
  const peas = region(page, "In cage").getByRole("listitem").filter({ hasText: "Peas" });
  await press(peas.getByRole("link").first());
  await expect(heading(page)).toHaveText("Peas");

  await goTo(page, "Alerts");
  const alert = rows(page, "Alerts").first();
  await press(button(alert, "Acknowledge"));
  await type(page.getByLabel("Note"), "Back in the freezer\n");
  await expect(alert).toContainText("Back in the freezer");

  await press(link(page, "Rules"));
  await press(link(page.locator(".heading"), "New rule"));
  await type(page.getByLabel("Kind"), "In a forbidden");
  await type(page.getByLabel("Zone", { exact: true }), "belt");
  await press(button(page, "Save rule"));
  await expect(page.getByRole("listitem").filter({ hasText: "a tag enters belt" })).toBeVisible();
});

test("an admin adds a disk by keyboard alone, and a closed dialog gives the focus back", async ({
  page,
  signInAs,
  folder,
}) => {
  await signInAs("admin");
  await open(page, "/");
  await goTo(page, "Storage");
  await press(button(page, "Add member"));
  await reach(page.getByLabel("Folder on the server"));
  await page.keyboard.press("Escape");
  await expect(page.locator("dialog")).toHaveCount(0);
  await expect(button(page, "Add member")).toBeFocused();

  await page.keyboard.press("Enter");
  await type(page.getByLabel("Folder on the server"), `${join(folder, "third")}\n`);
  await expect(rows(page, "Members")).toHaveText([/Active/, /Active/, /Active/]);
  await goTo(page, "Audit log");
  await expect(page.getByRole("table")).toContainText("third");
});
