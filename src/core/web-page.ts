import { createHash } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { escapeUTF8 } from 'entities/escape';

/** Markup that is safe to send. Only the `html` tag makes it. */
class Html {
  readonly #markup: string;

  constructor(markup: string) {
    this.#markup = markup;
  }

  toString(): string {
    return this.#markup;
  }
}

export type { Html };

type Content = Html | string | number | readonly Content[];

function markupOf(content: Content): string {
  if (content instanceof Html) return content.toString();
  return typeof content === 'object' ? content.map(markupOf).join('') : escapeUTF8(String(content));
}

/** A template tag that escapes each value, unless this tag made it. Quote attribute values. */
export function html(literals: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(String.raw({ raw: literals }, ...values.map(markupOf)));
}

const style = `
:root { color-scheme: light dark; --accent: light-dark(#6b21a8, #c9a2f5); --line: light-dark(#e2dee8, #3b3644);
  --quiet: light-dark(#5d5768, #b0a9bd); --ground: light-dark(#f5f3f8, #16141a) }
* { box-sizing: border-box }
body { margin: 0; min-height: 100vh; padding: 1rem; display: grid; place-items: center; background: var(--ground);
  color: light-dark(#1f1b26, #efecf4); font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
main { width: 100%; max-width: 31rem; padding: clamp(1.25rem, 5vw, 2.25rem); border: 1px solid var(--line);
  border-radius: 1rem; background: light-dark(#fff, #211e27) }
main > :last-child { margin-bottom: 0 }
header { display: flex; gap: .5rem; align-items: center; color: var(--accent); font-weight: 600 }
h1 { margin: 1.25rem 0 .75rem; font-size: 1.4rem; line-height: 1.25 }
h2 { margin: 1.25rem 0 .25rem; font-size: 1rem }
ul { margin: 0; padding-left: 1.25rem }
li { margin: .25rem 0 }
li::marker, a { color: var(--accent) }
code { font: .9em ui-monospace, monospace }
dl { margin: 1.25rem 0; padding: .75rem 1rem; border-radius: .5rem; background: var(--ground) }
dt, .quiet { color: var(--quiet); font-size: .875rem }
dd { margin: 0; font-weight: 600 }
dd + dt { margin-top: .5rem }
form { display: flex; gap: .75rem; margin: 1.25rem 0 }
button { flex: 1; padding: .7rem; border: 1px solid var(--quiet); border-radius: .5rem; background: none;
  color: inherit; font: inherit; font-weight: 600; cursor: pointer }
button.primary { border-color: var(--accent); background: var(--accent); color: light-dark(#fff, #1f1b26) }
button:hover { opacity: .88 }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }
`;

// The policy names the style by its hash, so its text must reach the browser byte for byte.
const styleElement = new Html(`<style>${style}</style>`);

// No form-action: Chrome applies it to each redirect after a submit, which would stop the way back to the client.
const contentSecurityPolicy = [
  "default-src 'none'",
  `style-src 'sha256-${createHash('sha256').update(style).digest('base64')}'`,
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join('; ');

/** Sends a page for a person to read. `title` is its heading too. */
export function sendWebPage(
  response: ServerResponse,
  status: number,
  page: { title: string; body: Html },
): void {
  const document = html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${page.title} · onenote-mcp</title>
        ${styleElement}
      </head>
      <body>
        <main>
          <header>
            <svg width="24" height="24" fill="none" stroke="currentColor" stroke-width="2" aria-hidden="true">
              <rect x="4" y="2" width="16" height="20" rx="3" />
              <path d="M9 2v20M12 8h5M12 12h5" />
            </svg>
            onenote-mcp
          </header>
          <h1>${page.title}</h1>
          ${page.body}
        </main>
      </body>
    </html>`;
  response.writeHead(status, {
    'Content-Type': 'text/html; charset=utf-8',
    'Cache-Control': 'no-store',
    'Referrer-Policy': 'no-referrer',
    'X-Frame-Options': 'DENY',
    'X-Content-Type-Options': 'nosniff',
    'Content-Security-Policy': contentSecurityPolicy,
  });
  response.end(document.toString());
}
