import { unescape } from 'node:querystring';
import { Refusal, type Grant, type SimulatedReply, type SimulatedRequest } from '../exchange.ts';
import type { Account } from './account.ts';
import { badRequest, itemOf, type Call } from './call.ts';
import { getContent, getPreview, getResource } from './content.ts';
import { Copies } from './copies.ts';
import * as listings from './listings.ts';
import { unsupportedOption } from './query.ts';
import { requireScope } from './scopes.ts';
import type { Root } from './tree.ts';
import { createChild, createNotebook, createPage, deletePage, patchContent } from './writes.ts';

/** `id` is the path's second segment. */
type Handler = (call: Call, id: string) => SimulatedReply;

const ADDRESS = /^\/(v1\.0|beta)\/(?:me|users\('([^/]+)'\)|(user|group|site)s\/([^/]+))\/onenote\/(.+)$/;
const FROM_WEB_URL = 'POST notebooks/getNotebookFromWebUrl';

const withoutQuery =
  (handler: Handler): Handler =>
  (call, id) => {
    const [option] = call.request.url.searchParams.keys();
    if (option !== undefined) throw unsupportedOption(option);
    return handler(call, id);
  };

function routes(copies: Copies): Map<string, Handler> {
  const table = new Map<string, Handler>([
    ['GET notebooks', listings.listNotebooks],
    ['GET sections', listings.listAllSections],
    ['GET sectionGroups', listings.listAllSectionGroups],
    ['GET pages', listings.listAllPages],
    ['GET sections/{id}', (call, id) => listings.getContainer(call, 'section', id)],
    ['GET sections/{id}/pages', listings.listPages],
    ['GET pages/{id}', listings.getPage],
    ['GET pages/{id}/content', getContent],
    ['GET pages/{id}/preview', withoutQuery(getPreview)],
    ['GET resources/{id}/$value', withoutQuery(getResource)],
    ['GET resources/{id}/content', getResource],
    ['GET operations/{id}', withoutQuery((call, id) => copies.report(call, id))],
    [FROM_WEB_URL, withoutQuery(listings.notebookFromWebUrl)],
    ['POST notebooks', withoutQuery(createNotebook)],
    ['POST sections/{id}/pages', withoutQuery(createPage)],
    ['POST pages/{id}/copyToSection', withoutQuery((call, id) => copies.start(call, id))],
    ['PATCH pages/{id}/content', withoutQuery(patchContent)],
    ['DELETE pages/{id}', withoutQuery(deletePage)],
  ]);
  for (const personal of [true, false]) {
    const recent = withoutQuery((call) => listings.recentNotebooks(call, personal));
    table.set(`GET notebooks/getRecentNotebooks(includePersonalNotebooks=${personal})`, recent);
  }
  for (const parent of ['notebook', 'sectionGroup'] as const) {
    table.set(`GET ${parent}s/{id}`, (call, id) => listings.getContainer(call, parent, id));
    for (const child of ['section', 'sectionGroup'] as const) {
      const path = `${parent}s/{id}/${child}s`;
      table.set(`GET ${path}`, (call, id) => listings.listChildren(call, itemOf(call, parent, id), child));
      table.set(
        `POST ${path}`,
        withoutQuery((call, id) => createChild(call, itemOf(call, parent, id), child)),
      );
    }
  }
  return table;
}

/** Graph's OneNote API over one account. What it does not know is 400. */
export class SimulatedOneNote {
  readonly #account: Account;
  readonly #copies: Copies;
  readonly #routes: Map<string, Handler>;

  constructor(account: Account) {
    this.#account = account;
    this.#copies = new Copies(account);
    this.#routes = routes(this.#copies);
  }

  handle(request: SimulatedRequest, grant: Grant): SimulatedReply {
    const [, version, quotedUser, type = 'user', owner = quotedUser, rest = ''] =
      ADDRESS.exec(request.url.pathname) ?? [];
    const segments = rest.split('/').map((segment) => unescape(segment));
    const routeOf = (path: string[]) => `${request.method} ${path.join('/')}`;
    const route = routeOf(segments);
    const handler =
      this.#routes.get(route) ??
      this.#routes.get(routeOf(segments.map((segment, index) => (index === 1 ? '{id}' : segment))));
    if (!version || !handler) throw badRequest('The simulator does not know this request.');

    const root = this.#root(type, owner === undefined ? grant.username : unescape(owner), grant);
    const isRead = request.method === 'GET' || route === FROM_WEB_URL;
    requireScope(this.#account, grant, root, isRead ? 'read' : 'write');
    this.#copies.settle();
    return handler({ account: this.#account, request, grant, version, root }, segments[1] ?? '');
  }

  #root(type: string, id: string, grant: Grant): Root {
    const { roots, kind } = this.#account;
    if (type === 'user' && id === grant.username) return roots[0];
    if (type !== 'user' && kind === 'personal')
      throw badRequest('A personal account has no sites or groups.');
    const root = roots.find((each) => each.type === type && each.id === id);
    if (!root) throw new Refusal(404, '20102', `There is no such ${type}.`);
    return root;
  }
}
