import { readFileSync } from "node:fs";
import { join } from "node:path";
import { family, file, generate } from "../support/files.ts";
import {
  button,
  cards,
  download,
  expect,
  heading,
  link,
  open,
  rows,
  section,
  test,
} from "../support/test.ts";

test.beforeEach(({ signInAs }) => signInAs("librarian"));

test("revisions show what changed, and older ones can be read", async ({ page, server }) => {
  const [id] = await server.addFamilies(family("Door", "Doors", "Oak", [800]));
  await server.addFamilies(family("Door", "Doors", "Ash", [800, 900]));
  await open(page, `/families/${id}`);
  await expect(rows(page, "Types")).toHaveText(["W800800 mm", "W900900 mm"]);
  await link(page, "All parameters").click();
  await link(page.getByRole("table"), "Width").click();
  await link(page.getByRole("table"), "Width").click();
  await expect(rows(page, "Types")).toHaveText(["W900900 mmAsh", "W800800 mmAsh"]);

  await link(page, "Revisions 2").click();
  await expect(rows(page, "Changes").filter({ hasText: "Finish" })).toHaveText(
    "ChangedW800FinishOakAsh",
  );
  await expect(rows(page, "Changes").filter({ hasText: "Type added" })).toContainText("W900");

  await link(page, /^Revision 1/).click();
  await expect(page.getByRole("note")).toContainText("revision 1, which has been replaced");
  await link(page, "Types 1").click();
  await expect(rows(page, "Types")).toHaveText(["W800800 mmOak"]);
  const json = JSON.parse(readFileSync((await download(page, "JSON")).path, "utf8"));
  expect(json).toMatchObject({ id, revision: 1, name: "Door" });
});

test("a type catalog's inherited values are marked, and it downloads as it came", async ({
  page,
  server,
  folder,
}) => {
  const [door] = generate(join(folder, "files"), 1);
  const catalog = file("Door.txt", ",Width##LENGTH##MILLIMETERS\r\nSlim,610\r\nBroad,1220\r\n");
  const [id] = await server.addFiles([file("Door.rfa", door.buffer), catalog]);
  await open(page, `/families/${id}`);

  await expect(rows(page, "Types")).toHaveText(["Slim610 mm", "Broad1220 mm"]);
  await expect(rows(page, "Types").locator(".inherited")).toHaveCount(0);
  await expect(page.locator(".values div", { hasText: "Manufacturer" }).locator("dd")).toHaveClass(
    "inherited",
  );
  await expect(page.getByText("Instance parameters and formulas are not in")).toBeVisible();
  expect(readFileSync((await download(page, "Type catalog")).path)).toEqual(catalog.buffer);
});

test("a large grid is paged, and keeps its headings in view", async ({ page, server }) => {
  const types = Array.from({ length: 300 }, (_, row) => ({
    name: `Type ${row}`,
    parameters: Array.from({ length: 150 }, (_, column) => ({
      name: `Size ${column}`,
      kind: "integer",
      value: row * 1000 + column,
    })),
  }));
  const [id] = await server.addFamilies({ name: "Vast", types });
  await open(page, `/families/${id}`);
  await expect(page.locator(".pager")).toContainText("of 300");

  const lastRow = page.locator(".grid tbody tr").last();
  await lastRow.locator("td").last().scrollIntoViewIfNeeded();
  await expect(lastRow.locator("th")).toBeInViewport();
  await expect(page.locator(".grid thead th").last()).toBeInViewport();

  await page.getByLabel("Find a type or parameter").fill("type 299");
  await expect(page.locator(".grid tbody td").last()).toHaveText("299149");
});

test("a retired family leaves the library until it is restored", async ({ page, server }) => {
  const [id] = await server.addFamilies(
    family("Old Door", "Doors", "Oak", [800]),
    family("New Door", "Doors", "Oak", [800]),
  );
  await open(page, `/families/${id}`);
  await button(page, "Retire").click();
  await expect(page.getByRole("note")).toContainText("This family is retired");
  await section(page, "Library");
  await expect(cards(page)).toHaveText(["New Door"]);

  await link(page, "Retired families 1").click();
  await link(page, "Old Door").click();
  await button(page, "Restore").click();
  await expect(button(page, "Retire")).toBeVisible();
  await section(page, "Library");
  await expect(cards(page)).toHaveText(["New Door", "Old Door"]);
});

test("preferences set the units, and warn of a newer Revit", async ({ page, server }) => {
  const [id] = await server.addFamilies(family("Door", "Doors", "Oak", [762, 914.4]));
  await open(page, `/families/${id}`);
  await expect(page.getByRole("note")).toHaveCount(0);
  await link(page, "Account").click();
  await page.getByLabel("Units").selectOption("imperial");
  await page.getByLabel("Your Revit release").fill("2022");
  await button(page, "Save").click();
  await expect(page.getByRole("status")).toHaveText("Your preferences are saved.");

  for (const show of [() => page.goBack(), () => open(page, `/families/${id}`)]) {
    await show();
    await expect(heading(page)).toHaveText("Door");
    await expect(rows(page, "Types").locator("td")).toHaveText([`2' - 6"`, `3' - 0"`]);
    await expect(page.getByRole("note")).toContainText("needs Revit 2024 or newer");
  }
});
