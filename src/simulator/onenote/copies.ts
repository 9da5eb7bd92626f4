import { z } from 'zod';
import { json, Refusal, type SimulatedReply } from '../exchange.ts';
import type { Account } from './account.ts';
import { badRequest, jsonBody, notFound, pageOf, rootUrl, type Call } from './call.ts';
import { guidFrom } from './ids.ts';
import { graphTime, selfUrl } from './rows.ts';
import { requireScope } from './scopes.ts';
import type { Page, Root, Section } from './tree.ts';
import { sectionTakingPages, spaced } from './writes.ts';

interface Copy {
  id: string;
  root: Root;
  page: Page;
  target: Section;
  started: number;
  result?: Page | 'failed';
}

/** `copyToSection` and the operations that report on it. */
export class Copies {
  readonly #account: Account;
  readonly #copies: Copy[] = [];

  constructor(account: Account) {
    this.#account = account;
  }

  start(call: Call, pageId: string): SimulatedReply {
    const { account, root } = call;
    if (root.type === 'site') throw badRequest("A site's pages have no copyToSection.");
    if (account.kind === 'personal' && call.version === 'v1.0') {
      throw new Refusal(501, '20111', 'This OData feature is not implemented.');
    }
    const page = pageOf(call, pageId);
    const { id, groupId } = jsonBody(
      call,
      z.strictObject({ id: z.string(), groupId: z.string().optional() }),
    );
    const targetRoot = account.roots.find((each) =>
      groupId === undefined ? each.type === 'user' : each.type === 'group' && each.id === groupId,
    );
    if (!targetRoot) throw notFound();
    requireScope(account, call.grant, targetRoot, 'write');
    const target = sectionTakingPages({ ...call, root: targetRoot }, id);
    const operationId = `copy-${guidFrom(`copy ${this.#copies.length}`)}`;
    const copy = { id: operationId, root, page, target, started: account.clock.now() };
    return spaced(call, target, () => {
      this.#copies.push(copy);
      return json({ ...this.#row(call, copy), status: 'NotStarted' }, 202, {
        'operation-location': `${rootUrl(call, root)}/operations/${operationId}`,
      });
    });
  }

  report(call: Call, id: string): SimulatedReply {
    const copy = this.#copies.find((each) => each.id === id && each.root === call.root);
    if (!copy) throw notFound();
    return json(this.#row(call, copy));
  }

  /** Finishes the copies whose time has come, whether or not anyone polls them. */
  settle(): void {
    const account = this.#account;
    const fate = account.quirks.copies;
    for (const copy of this.#copies) {
      if (copy.result || fate === 'stall' || account.clock.now() < copy.started + account.lag.copies)
        continue;
      const possible = account.byId(copy.page.id) && account.byId(copy.target.id) && fate !== 'fail';
      copy.result = possible ? account.copyPage(copy.page, copy.target) : 'failed';
      if (copy.result !== 'failed' && fate === 'completeWithoutInk') copy.result.inkml = null;
    }
  }

  #row(call: Call, { id, started, result }: Copy): object {
    const running = {
      id,
      status: 'Running',
      createdDateTime: graphTime(started),
      percentComplete: '0',
      resourceId: null,
      resourceLocation: null,
      error: null,
    };
    if (!result) return running;
    if (result === 'failed') {
      return { ...running, status: 'Failed', error: { code: '20280', message: 'The copy did not finish.' } };
    }
    const resourceLocation = selfUrl(call, result);
    return {
      ...running,
      status: 'Completed',
      percentComplete: '100',
      resourceId: result.id,
      resourceLocation,
    };
  }
}
