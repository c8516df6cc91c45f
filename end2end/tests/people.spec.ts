import { JOINERY } from "../support/files.ts";
import { PASSWORD } from "../support/server.ts";
import {
  button,
  expect,
  heading,
  hydrated,
  link,
  open,
  rows,
  section,
  signInByForm,
  test,
} from "../support/test.ts";

test("only the set-up link makes the first account", async ({ page, server }) => {
  const makeAccount = async () => {
    await page.getByLabel("Name").fill("admin");
    await page.getByLabel("Password").fill(PASSWORD);
    await button(page, "Make account").click();
  };
  await open(page, "/");
  await page.getByLabel("Set-up code").fill("a guess");
  await makeAccount();
  await expect(page.getByRole("alert")).toContainText("That set-up code is wrong");

  await page.goto(server.setupLink);
  await makeAccount();
  await expect(page.getByText("The library is empty")).toBeVisible();
  await hydrated(page);
  await section(page, "Storage");
  await expect(rows(page, "Members")).toHaveText([/Active/, /Active/]);
});

test("signing in leads to the page that was asked for", async ({
  page,
  server,
  expectFailedRequest,
}) => {
  await server.addUser("admin");
  await page.goto("/parameters?q=width");
  await signInByForm(page, "admin", "not the password");
  await expect(page.getByRole("alert")).toContainText("do not match");
  await signInByForm(page, "admin");
  await expect(page).toHaveURL("/parameters?q=width");
  await hydrated(page);

  expectFailedRequest(401);
  await page.context().clearCookies();
  await section(page, "People");
  await link(page.getByRole("alert"), "Sign in").click();
  await signInByForm(page, "admin");
  await expect(heading(page)).toHaveText("People");

  await button(page, "Sign out").click();
  await expect(heading(page)).toHaveText("Sign in");
  await page.goto("/");
  await expect(heading(page)).toHaveText("Sign in");
});

test("a viewer is offered only what a viewer may do", async ({ page, server, signInAs }) => {
  const [id] = await server.addFamilies(JOINERY[0]);
  await signInAs("viewer");
  await page.goto(`/families/${id}`);
  const sections = page.getByRole("navigation", { name: "Main" }).getByRole("link");
  const offered = [
    "Library",
    "Parameters",
    "Health",
    "Query",
    "Stock",
    "Warehouses",
    "Network",
    "Alerts",
  ];
  await expect(sections).toHaveText(offered);
  await expect(button(page, "Retire")).toHaveCount(0);
  await page.goto("/upload");
  await expect(page.getByText("Your role cannot upload")).toBeVisible();
  await page.goto("/admin/people");
  await expect(page.getByRole("alert")).toContainText("viewer");
});

test("an admin adds a person, then changes their role, state and password", async ({
  page,
  server,
  signInAs,
  expectFailedRequest,
}) => {
  expectFailedRequest(409);
  await signInAs("admin");
  await open(page, "/admin/people");
  await page.getByLabel("Name").fill("admin");
  await page.getByLabel("Password").fill(PASSWORD);
  await button(page, "Add person").click();
  await expect(page.getByRole("alert")).toContainText("already has that name");
  await page.getByLabel("Name").fill("librarian");
  await button(page, "Add person").click();

  const person = rows(page, "People").last();
  await page.getByLabel("Role of librarian").selectOption("Librarian");
  await button(person, "Disable").click();
  await expect(person).toContainText("Disabled");
  await expect
    .poll(async () => (await server.api("GET", "/users")).users[1])
    .toMatchObject({ name: "librarian", role: "librarian", disabled: true });
  await button(person, "Enable").click();
  await expect(person).toContainText("Active");
  await page.getByLabel("Name").fill("assistant");
  await page.getByLabel("Password").fill(PASSWORD);
  await button(page, "Add person").click();
  await expect(page.getByLabel("Role of assistant")).toHaveValue("viewer");
  await expect(page.getByLabel("Role of librarian")).toHaveValue("librarian");

  await button(person, "Set password").click();
  await page.getByLabel("New password").fill("another password");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toContainText("The password is set.");
  await button(page, "Close").click();
  await button(page, "Sign out").click();
  await expect(heading(page)).toHaveText("Sign in");
  await signInByForm(page, "librarian", "another password");
  await expect(link(page, "Upload families")).toBeVisible();
});

test("a token works until it is revoked, and a password can be changed", async ({
  page,
  server,
  signInAs,
}) => {
  await server.addUser("admin");
  await signInAs("librarian");
  await open(page, "/account");
  await page.getByLabel("Token name").fill("nightly");
  await page.getByLabel("Role").selectOption("Viewer");
  await button(page, "Create token").click();
  const headers = { authorization: `Bearer ${await page.getByLabel("New token").inputValue()}` };
  const me = () => fetch(`${server.url}/api/v1/me`, { headers });
  expect(await (await me()).json()).toMatchObject({ name: "librarian", role: "viewer" });

  page.once("dialog", (question) => question.accept());
  await button(page, "Revoke").click();
  await expect(page.getByText("There are no tokens yet.")).toBeVisible();
  expect((await me()).status).toBe(401);

  await page.getByLabel("Current password").fill(PASSWORD);
  await page.getByLabel("New password").fill("another password");
  await button(page, "Change password").click();
  await expect(page.getByText("Your password is changed.")).toBeVisible();
  await button(page, "Sign out").click();
  await expect(heading(page)).toHaveText("Sign in");
  await signInByForm(page, "librarian", "another password");
  await expect(heading(page)).toHaveText("Library");
});
