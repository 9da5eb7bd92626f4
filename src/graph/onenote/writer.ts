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

export interface FilePart {
  /** What the page's HTML refers to, as `name:NAME`. */
  name: string;
  mimeType: string;
  bytes: Uint8Array;
}

/** A new page's handwriting. Graph takes it at no other time. */
export const inkPart = (inkml: string): FilePart => ({
  name: 'presentation-onenote-inkml',
  mimeType: 'application/inkml+xml',
  bytes: Buffer.from(inkml),
});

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

  async createPage(section: Address, html: string, files: FilePart[]): Promise<PageWithParents> {
    const { parts, inline } = withinPartLimit(files);
    const body = await bodyOf('Presentation', 'text/html', inline(html), parts);
    const row = await this.#create(`${pathOf('section', section)}/pages`, body, PageRow);
    const page = toPageWithParents(row);
    return { ...page, sectionId: page.sectionId ?? section.id };
  }

  /** With `eTag`, Graph answers 412 and changes nothing if the page has changed since the read that gave it. */
  async patch(page: Address, commands: PatchCommand[], files: FilePart[] = [], eTag?: string): Promise<void> {
    const { parts, inline } = withinPartLimit(files);
    const sent = commands.map((command) => ({ ...command, content: inline(command.content) }));
    const body =
      parts.length > 0
        ? await bodyOf('Commands', 'application/json', JSON.stringify(sent), parts)
        : jsonBody(sent);
    await this.#send({
      method: 'PATCH',
      path: `${pathOf('page', page)}/content`,
      body,
      headers: ifMatch(eTag),
    });
  }

  /** Graph may or may not heed `eTag` here. */
  async deletePage(page: Address, eTag?: string): Promise<void> {
    await this.#send({ method: 'DELETE', path: pathOf('page', page), headers: ifMatch(eTag) });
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

const isPicture = ({ mimeType }: FilePart): boolean => mimeType.startsWith('image/');

/**
 * Puts the pictures for which the request has no part left into the HTML, as data URLs. The smallest go there,
 * because base64 adds a third.
 */
function withinPartLimit(parts: FilePart[]): { parts: FilePart[]; inline(this: void, html: string): string } {
  const inlined = parts
    .filter(isPicture)
    .toSorted((a, b) => a.bytes.length - b.bytes.length)
    .slice(0, Math.max(0, parts.length - MOST_FILES));
  const inline = (html: string): string =>
    html.replace(
      /(<img\s(?:[^">]|"[^"]*")*?(?<=\s)src=")name:(\w+)/g,
      (whole, start: string, name: string) => {
        const part = inlined.find((each) => each.name === name);
        return part
          ? `${start}data:${part.mimeType};base64,${Buffer.from(part.bytes).toString('base64')}`
          : whole;
      },
    );
  return { parts: parts.filter((part) => !inlined.includes(part)), inline };
}

/** The main text alone, or as the part `name` beside the files. */
async function bodyOf(name: string, type: string, text: string, parts: FilePart[]): Promise<Body> {
  if (parts.length === 0) return { type: `${type}; charset=utf-8`, bytes: Buffer.from(text) };
  if (parts.length > MOST_FILES) {
    throw new Failure(
      'too_large',
      `OneNote takes at most ${MOST_FILES} files in one write, and this one has ${parts.length}.`,
      'Spread them over several pages.',
    );
  }
  const form = new FormData();
  form.append(name, new Blob([text], { type }));
  for (const part of parts)
    form.append(part.name, new Blob([Buffer.from(part.bytes)], { type: part.mimeType }));
  const encoded = new Response(form);
  return {
    type: encoded.headers.get('content-type') ?? '',
    bytes: new Uint8Array(await encoded.arrayBuffer()),
  };
}

const ifMatch = (eTag: string | undefined): Record<string, string> => (eTag ? { 'if-match': eTag } : {});

/** `Operation-Location` is only read for its root and id. Polls go to our own base URL, wherever it points. */
function operationIn(reply: Reply, pageRoot: Root): Address {
  const location = reply.headers.get('operation-location') ?? '';
  const id = keyIn(location, 'operations');
  return id
    ? { root: rootIn(location), id }
    : { root: pageRoot, ...decode(reply, Accepted, { write: true }) };
}
