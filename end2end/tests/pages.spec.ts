import { join } from "node:path";
import { family, file, generate } from "../support/files.ts";
import { checkPresentation } from "../support/presentation.ts";
import {
  button,
  cards,
  expect,
  heading,
  hydrated,
  link,
  open,
  picker,
  rows,
  test,
} from "../support/test.ts";
import { CASES, PEAS, stock } from "../support/warehouse.ts";

test("the entrance pages are presentable", async ({ page, server }) => {
  await open(page, "/setup");
  await checkPresentation(page);
  await server.addUser("admin");
  await open(page, "/sign-in?error=wrong-password");
  await checkPresentation(page);
});

test("every page hydrates and is presentable", async ({
  page,
  server,
  signInAs,
  folder,
  expectFailedRequest,
}) => {
  test.slow();
  expectFailedRequest(404);
  await signInAs("admin");
  const files = generate(join(folder, "files"), 12);
  const [, withCatalog] = await server.addFiles(files);
  await server.addFamilies(family("Door", "Doors", "Oak", [800]));
  const [revised] = await server.addFamilies(family("Door", "Doors", "Ash", [900]));

  const pages = {
    "/?category=Doors&q=door": "Library",
    "/?view=table&sort=name": "Library",
    [`/families/${withCatalog}`]: /\w/,
    [`/families/${revised}?tab=revisions`]: "Door",
    "/parameters": "Parameters",
    "/parameters/values?name=Width": "Width",
    "/query/sql?sql=SELECT+*+FROM+families": "Query",
    "/query/sql?sql=SELECT+nothing+FROM+families": "Query",
    "/account": "Account",
    "/network": "Network",
    "/admin/peers": "Peers",
    "/admin/cluster": "Cluster",
    "/admin/people": "People",
    "/admin/storage": "Storage",
    "/admin/audit": "Audit log",
    "/no/such/page": "Page not found",
    "/families/999": "Family",
    "/upload": "Upload",
  };
  for (const [address, title] of Object.entries(pages)) {
    await open(page, address);
    await expect(heading(page)).toHaveText(title);
    await checkPresentation(page);
  }

  const mixed = [file("Good.rfa", files[0].buffer), file("Empty.rfa", ""), file("Notes.pdf", "")];
  await (await picker(page, "Choose files")).setInputFiles(mixed);
  await expect(rows(page, "Results")).toHaveCount(3);
  await checkPresentation(page);
});

test("the warehouse's pages hydrate and are presentable", async ({ page, server, signInAs }) => {
  test.slow();
  await signInAs("supervisor");
  await stock(server);
  const pages = {
    "/warehouses": "Warehouses",
    "/warehouses?q=peas": "Warehouses",
    "/warehouses/north": "North",
    "/warehouses/north?list=true&zone=cage": "North",
    "/warehouses/north/setup": "Set up North",
    "/warehouses/north/setup?tab=readers": "Set up North",
    "/warehouses/north/setup?tab=items": "Set up North",
    "/new-warehouse": "New warehouse",
    "/items": "Items",
    [`/items/${PEAS[0]}`]: "Peas",
    [`/items/${CASES[0]}`]: "Crate",
    "/alerts/rules": "Alerts",
    "/alerts/rules?edit=thawing": "Alerts",
    "/alerts": "Alerts",
  };
  for (const [address, title] of Object.entries(pages)) {
    await open(page, address);
    await expect(heading(page)).toHaveText(title);
    await checkPresentation(page);
  }
  await button(page, "Acknowledge").first().click();
  await checkPresentation(page);
});

test("an unknown address is a 404 that leads back to the library", async ({
  page,
  signInAs,
  expectFailedRequest,
}) => {
  expectFailedRequest(404);
  await signInAs("admin");
  expect((await page.goto("/no/such/page"))?.status()).toBe(404);
  await hydrated(page);
  await link(page, "Go to the library").click();
  await expect(heading(page)).toHaveText("Library");
  await page.goBack();
  await expect(heading(page)).toHaveText("Page not found");
});

test("text that looks like markup stays text", async ({ page, server, signInAs }) => {
  const text = "</title></textarea></script><script>console.error(1)</script><b>&amp;";
  const parameters = [
    { name: text, kind: "material", value: text },
    { name: "URL", kind: "url", value: "javascript:console.error(1)" },
  ];
  const [id] = await server.addFamilies({
    name: text,
    category: text,
    types: [{ name: text, parameters }],
  });
  await signInAs("viewer");

  await open(page, `/families/${id}`);
  await expect(page).toHaveTitle(`${text} · Tallyard`);
  await expect(heading(page)).toHaveText(text);
  await expect(page.locator(".values dd")).toHaveText([text, "javascript:console.error(1)"]);
  await expect(link(page, "javascript")).toHaveCount(0);

  await open(page, `/?${new URLSearchParams({ material_contains: text })}`);
  await expect(page.getByLabel("Any material contains")).toHaveValue(text);
  await expect(cards(page)).toHaveText([text]);

  const sql = `\nSELECT '${text}' AS "${text}"`;
  await open(page, `/query/sql?${new URLSearchParams({ sql })}`);
  await expect(page.getByLabel("SQL")).toHaveValue(sql);
  await expect(page.getByRole("table").locator("th, td")).toHaveText([text, text]);
});
