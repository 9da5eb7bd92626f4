import { html, type Html } from '../../core/web-page.ts';
import type { SimulatedReply } from '../exchange.ts';
import type { SimulatedUser } from './directory.ts';

function page(status: number, body: Html): SimulatedReply {
  const document = html`<!doctype html>
    <html lang="en">
      <title>Simulated Microsoft sign-in</title>
      <body style="font: 1rem/1.6 system-ui; max-width: 28rem; margin: 4rem auto">
        <h1>Simulated sign-in</h1>
        ${body}
      </body>
    </html>`;
  return { status, headers: { 'content-type': 'text/html; charset=utf-8' }, body: document.toString() };
}

export const messagePage = (status: number, message: string): SimulatedReply =>
  page(status, html`<p>${message}</p>`);

/** Posts `username` back to its own address; empty for Cancel. Without `scopes` it asks for a device code. */
export function accountPage(users: SimulatedUser[], scopes?: string[]): SimulatedReply {
  const request = scopes
    ? html`<p>onenote-mcp asks for ${scopes.join(', ') || 'your name'}.</p>`
    : html`<p>
        <label>Code <input name="user_code" /></label>
      </p>`;
  const choices = users.map(
    ({ username }) => html`<p><button name="username" value="${username}">${username}</button></p>`,
  );
  return page(
    200,
    html`<form method="post">${request}${choices}<button name="username" value="">Cancel</button></form>`,
  );
}

/** `response_mode=form_post`: the browser carries the result to the app in a form that submits itself. */
export function formPostPage(redirectUri: string, fields: Record<string, string>): SimulatedReply {
  const inputs = Object.entries(fields).map(
    ([name, value]) => html`<input type="hidden" name="${name}" value="${value}" />`,
  );
  return page(
    200,
    html`<form method="post" action="${redirectUri}">${inputs}</form>
      <script>
        document.forms[0].submit();
      </script>`,
  );
}
