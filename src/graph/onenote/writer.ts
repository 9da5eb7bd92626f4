import { z } from 'zod';
import { Failure } from '../../core/failure.ts';
import { limits, tooLarge } from '../../core/limits.ts';
import type { PatchCommand } from '../../page/patch.ts';
import { checkContainerName } from './container-names.ts';
import { GraphFailure } from '../failure.ts';
import type { Gate, GateRequest } from '../limits/gate.ts';
import { keyIn, ownerId, pathOf, rootIn, rootPath } from '../ids.ts';
import type { Address, Notebook, Operation, PageWithParents, Root } from '../../model/model.ts';
import { decode } from '../replies.ts';
import { ContainerRow, PageRow, toNotebook, toPageWithParents } from './rows.ts';
import { jsonBody, type Body, type Reply } from '../transport.ts';

interface FilePart {
  /** What the page's HTML refers to, as `name:NAME`. */
  name: string;
  mimeType: string;
  bytes: Uint8Array;
}

/** OneNote takes six parts, and the page is one of them. */
const MOST_FILES = 5;

const Accepted = z.object({ id: z.string() });

/** Everything that changes OneNote. Nothing is sent twice unless Graph clearly refused it; see `maybeApplied`. */
export class OneNoteWriter {
  readonly #gate: Gate;
  #copiesNeedBeta = false;

  constructor(gate: Gate) {
    this.#gate = gate;
  }

  async createPage(section: Address, html: string, parts: FilePart[]): Promise<PageWithParents> {
    const row = await this.#create(
      `${pathOf('section', section)}/pages`,
      await pageBody(html, parts),
      PageRow,
    );
    const page = toPageWithParents(row);
    return { ...page, sectionId: page.sectionId ?? section.id };
  }

  async patch(page: Address, commands: PatchCommand[]): Promise<void> {
    await this.#send({ method: 'PATCH', path: `${pathOf('page', page)}/content`, body: jsonBody(commands) });
  }

  async deletePage(page: Address): Promise<void> {
    await this.#send({ method: 'DELETE', path: pathOf('page', page) });
  }

  async copyPage(page: Address, section: Address): Promise<Operation> {
    checkCopyable(page.root, section.root);
    const beta = this.#copiesNeedBeta;
    const body = jsonBody({
      id: section.id,
      groupId: section.root === 'me' ? undefined : ownerId(section.root),
    });
    try {
      const reply = await this.#send({
        method: 'POST',
        path: `${pathOf('page', page)}/copyToSection`,
        body,
        beta,
      });
      return { ...operationIn(reply, page.root), beta };
    } catch (error) {
      // Personal accounts have this call under /beta only.
      const isMissing =
        error instanceof GraphFailure && (error.status === 501 || error.graphCode === '20111');
      if (beta || !isMissing) throw error;
      this.#copiesNeedBeta = true;
      return this.copyPage(page, section);
    }
  }

  async createNotebook(root: Root, name: string): Promise<Notebook> {
    const body = jsonBody({ displayName: checkContainerName('notebook', name) });
    return toNotebook(await this.#create(`${rootPath(root)}/notebooks`, body, ContainerRow), root);
  }

  async createChild(
    parent: Address & { type: 'notebook' | 'sectionGroup' },
    type: 'section' | 'sectionGroup',
    name: string,
  ): Promise<{ id: string; displayName: string }> {
    const displayName = checkContainerName(type, name);
    const row = await this.#create(
      `${pathOf(parent.type, parent)}/${type}s`,
      jsonBody({ displayName }),
      ContainerRow,
    );
    return { id: row.id, displayName: row.displayName ?? displayName };
  }

  async #create<Row>(path: string, body: Body, schema: z.ZodType<Row>): Promise<Row> {
    return decode(await this.#send({ method: 'POST', path, body }), schema, { write: true });
  }

  #send(request: Omit<GateRequest, 'kind'>): Promise<Reply> {
    if (request.body && request.body.bytes.length > limits.writeBytes) {
      throw tooLarge(
        'What is to be written, files included,',
        limits.writeBytes,
        'Send it in smaller parts.',
      );
    }
    return this.#gate.send({ ...request, kind: 'write' });
  }
}

export function checkCopyable(...roots: (Root | undefined)[]): void {
  if (!roots.some((root) => root?.startsWith('site:'))) return;
  throw new Failure(
    'unsupported',
    "Microsoft Graph cannot copy a page out of or into a SharePoint site's notebook.",
    'Move the page in OneNote. If the site belongs to a group, pass its groupId instead.',
  );
}

async function pageBody(html: string, parts: FilePart[]): Promise<Body> {
  if (parts.length === 0) return { type: 'text/html; charset=utf-8', bytes: Buffer.from(html) };
  if (parts.length > MOST_FILES) {
    throw new Failure(
      'too_large',
      `OneNote takes at most ${MOST_FILES} files with a new page, and this one has ${parts.length}.`,
      'Spread them over several pages.',
    );
  }
  const form = new FormData();
  form.append('Presentation', new Blob([html], { type: 'text/html' }));
  for (const { name, mimeType, bytes } of parts) {
    form.append(name, new Blob([Buffer.from(bytes)], { type: mimeType }));
  }
  const encoded = new Response(form);
  return {
    type: encoded.headers.get('content-type') ?? '',
    bytes: new Uint8Array(await encoded.arrayBuffer()),
  };
}

/** `Operation-Location` is only read for its root and id. Polls go to our own base URL, wherever it points. */
function operationIn(reply: Reply, pageRoot: Root): Address {
  const location = reply.headers.get('operation-location') ?? '';
  const id = keyIn(location, 'operations');
  return id
    ? { root: rootIn(location), id }
    : { root: pageRoot, ...decode(reply, Accepted, { write: true }) };
}
