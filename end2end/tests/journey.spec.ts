import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Page } from "@playwright/test";
import { generate } from "../support/files.ts";
import type { Server } from "../support/server.ts";
import {
  cards,
  download,
  expect,
  heading,
  link,
  picker,
  region,
  rows,
  section,
  signInByForm,
  test,
} from "../support/test.ts";

test("from a folder of generated families to a pine door's own bytes", async ({
  page,
  server,
  folder,
}) => {
  const library = join(folder, "Office library");
  generate(library, 60);
  await signInAndUpload(page, server, library);
  await expect(page.getByRole("status")).toHaveText(/^Uploaded: 60 families/);

  const doors = await server.sql("SELECT family FROM families WHERE category = 'Doors'");
  const ofPine = await server.sql(`
    SELECT DISTINCT family, collection FROM families JOIN (
      SELECT family_id FROM parameters WHERE kind = 'material' AND value ILIKE '%pine%'
    ) USING (family_id) WHERE category = 'Doors' ORDER BY family`);
  expect(ofPine.length).toBeGreaterThan(0);
  expect(ofPine.length).toBeLessThan(doors.length);

  await narrowToPineDoors(page);
  await expect(cards(page)).toHaveText(ofPine.map(([name]) => name));
  const [name, collection] = ofPine[0];
  await checkDownload(page, name, join(folder, collection, `${name}.rfa`));
});

test("from the real samples to an Andersen door's own bytes", async ({ page, server }) => {
  test.skip(!process.env.TALLYARD_SAMPLES, "needs TALLYARD_SAMPLES");
  const library = join(process.env.TALLYARD_SAMPLES ?? "", "revit");
  await signInAndUpload(page, server, library);
  await expect(page.getByRole("status")).toHaveText("Uploaded: 36 families with 1,197 types");
  await expect(rows(page, "Results").filter({ hasText: /^Rejected/ })).toHaveCount(1);
  await expect(rows(page, "Results").filter({ hasText: /^Skipped/ })).toHaveText([
    /\.0001\.RFA.*backups/,
  ]);

  await narrowToPineDoors(page);
  const doors = [
    "Door-Inswing-Andersen-400_Series-Single",
    "Door-Outswing-Andersen-400_Series-Double",
  ];
  await expect(cards(page)).toHaveText(doors);
  await checkDownload(page, doors[0], join(library, `${doors[0]}.rfa`));
});

async function signInAndUpload(page: Page, server: Server, library: string) {
  await server.addUser("admin");
  await server.addUser("librarian");
  await page.goto("/");
  await signInByForm(page, "librarian");
  await link(page, "Upload families").click();
  await (await picker(page, "Choose a folder")).setInputFiles(library);
}

async function narrowToPineDoors(page: Page) {
  await section(page, "Library");
  await link(region(page, "Category"), /^Doors/).click();
  await page.getByLabel("Any material contains").fill("pine");
  await expect(page).toHaveURL("/?category=Doors&material_contains=pine");
}

async function checkDownload(page: Page, name: string, uploaded: string) {
  await cards(page).getByText(name, { exact: true }).click();
  await expect(heading(page)).toHaveText(name);
  await expect(page.getByAltText(`Picture of ${name}`)).toHaveJSProperty("naturalWidth", 128);
  const original = await download(page, "Original");
  expect(original.name).toBe(basename(uploaded));
  expect(readFileSync(original.path).equals(readFileSync(uploaded))).toBe(true);
}
