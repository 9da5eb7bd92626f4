import { escapeUTF8 } from 'entities';
import { normaliseBody, normaliseFragment, type Input } from './html/normalise.ts';
import { appendToBody, pageHtml, titleOf, withInkMarker, withNewIds } from './html/page-html.ts';
import type { Ids } from './ids.ts';
import type { PageLiteral, Resource } from './literal.ts';
import { rootOf, type Page, type Section } from './tree.ts';

export interface ContentChange extends Pick<PageLiteral, 'body' | 'html' | 'resources' | 'recognisedWords'> {
  /** Typed at the end of the first outline. */
  append?: string;
  /** Replaces the ink; `null` erases it. */
  inkml?: string | null;
}

type Content = Pick<Page, 'title' | 'html' | 'inkml' | 'resources'>;

/** Makes and changes what pages hold: their HTML, ink and resources. */
export class PageContents {
  readonly origin: string;
  readonly #ids: Ids;

  constructor(origin: string, ids: Ids) {
    this.origin = origin;
    this.#ids = ids;
  }

  create(literal: PageLiteral, section: Section, created: number): Content {
    const { html, inkml = null, resources: given = {} } = literal;
    if (html !== undefined) {
      const title = literal.title ?? titleOf(html);
      return { title, html: () => html, inkml, resources: new Map(Object.entries(given)) };
    }
    const { title = '', body = `<p>Notes on ${escapeUTF8(title)}.</p>` } = literal;
    const resources = new Map<string, Resource>();
    const guid = this.#ids.guid();
    const build = (typed: string) => {
      const outlines = normaliseBody(typed, this.input('app', given, section, resources));
      const page = withNewIds(pageHtml(title, created, outlines), guid);
      return inkml ? withInkMarker(page) : page;
    };
    if (typeof body === 'function') return { title, html: () => build(body()), inkml, resources };
    const built = build(body);
    return { title, html: () => built, inkml, resources };
  }

  change(page: Page, change: ContentChange): void {
    const { body, html, append, resources = {}, inkml = page.inkml } = change;
    if (body !== undefined || html !== undefined) {
      const literal = { title: page.title, body, html, resources, inkml: inkml ?? undefined };
      const content = this.create(literal, page.parent, page.created);
      page.html = content.html;
      page.resources = new Map([...page.resources, ...content.resources]);
    }
    if (append !== undefined) {
      const blocks = normaliseFragment(append, this.input('app', resources, page.parent, page.resources));
      this.#store(page, this.renumbered(appendToBody(page.html(), blocks)));
    }
    if (inkml && !page.inkml) this.#store(page, withInkMarker(page.html()));
    page.recognisedWords =
      change.recognisedWords ?? (inkml === page.inkml ? page.recognisedWords : undefined);
    page.inkml = inkml;
  }

  copy(from: Page, to: Page): void {
    let html = this.renumbered(from.html());
    for (const [oldId, resource] of from.resources) {
      const id = this.#ids.inside(to.parent.id);
      to.resources.set(id, resource);
      html = html.replaceAll(`${oldId}/`, `${id}/`);
    }
    this.#store(to, html);
    to.inkml = from.inkml;
    to.recognisedWords = from.recognisedWords;
  }

  /** Every element gets a new id, as after any update. */
  renumbered(html: string): string {
    return withNewIds(html, this.#ids.guid());
  }

  /** Reads HTML whose pictures and files are among `parts`, and keeps those that it uses in `kept`. */
  input(
    from: Input['from'],
    parts: Record<string, Resource>,
    section: Section,
    kept: Map<string, Resource>,
  ): Input {
    const root = rootOf(section);
    // A site's resource URLs come in a form that Graph itself refuses.
    const owner = {
      user: `users('${root.id}')`,
      group: `groups/${root.id}`,
      site: `siteCollections/${root.id}`,
    };
    return {
      from,
      parts,
      keep: (resource) => {
        const id = this.#ids.inside(section.id);
        kept.set(id, resource);
        return `${this.origin}/v1.0/${owner[root.type]}/onenote/resources/${id}/$value`;
      },
    };
  }

  #store(page: Page, html: string): void {
    page.html = () => html;
  }
}
