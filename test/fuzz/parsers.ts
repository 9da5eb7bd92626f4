import assert from 'node:assert/strict';
import { DatabaseSync } from 'node:sqlite';
import { z } from 'zod';
import { Signer } from '../../src/core/signing.ts';
import { planDrawing } from '../../src/ink/drawing.ts';
import { Cursors } from '../../src/mcp/cursors.ts';
import { SignedTokens } from '../../src/oauth/tokens.ts';
import * as oneNote from '../../src/model/link.ts';
import { matchName } from '../../src/model/names.ts';
import { PageIndex } from '../../src/search/page-index.ts';
import { Places } from '../../src/search/places.ts';
import { search } from '../../src/search/search.ts';
import { kqlWords } from '../../src/sharepoint/kql.ts';
import * as sharePoint from '../../src/sharepoint/links.ts';
import { inkml, rawTrace } from '../ink/handwriting.ts';
import { TestClock } from '../support/clock.ts';

interface Parser {
  /** What inputs are made of, beside random characters. */
  pieces: string[];
  /** The longest input that can reach it. */
  longest: number;
  /** May throw a `Failure`, and nothing else. */
  parse(text: string): void;
}

const GUID = '0a1b2c3d-0000-4000-8000-123456789abc';
const URL_PIECES = [...'/\\#?&=%|()<>[]{}.!:+ \n\'"'.split(''), '%2F', '%25', '%E2%82', '..', '\ud800', GUID];

const signer = new Signer('k'.repeat(32));
const cursors = new Cursors(signer, 'list_pages', z.int());
const cursor = cursors.issue({ sectionId: 'Work/Meetings' }, 50);
const tokens = new SignedTokens(signer, new TestClock());
const token = tokens.issue('access', { clientId: 'c', audience: 'a', connectionId: 'i' });

const index = new PageIndex(new DatabaseSync(':memory:'));
const text = 'a AND b near café 東京 c++ a@b.c '.repeat(50);
index.setContent('page', {
  digest: {
    title: '',
    text,
    tags: [],
    attachments: [],
    pageLinks: [],
    links: [],
    pictureText: '',
    todos: [],
  },
  ink: null,
});

export const parsers: Record<string, Parser> = {
  'ink values': {
    pieces: [...`0 1 9 , ' " ! * ? - . e # T F`.split(' '), ' ', '\n', '10 20 5,', '1e308', '99999999'],
    longest: 50_000,
    parse: (values) => assert.ok(planDrawing(inkml([rawTrace(values)])).tiles.length <= 500),
  },
  'OneNote links': {
    pieces: [
      ...URL_PIECES,
      'onenote:',
      'https://contoso.sharepoint.com/sites/a/_layouts/15/Doc.aspx?sourcedoc=',
      'https://d.docs.live.net/',
      '.one',
      'wd=target(',
      'section-id=',
      'page-id=',
    ],
    longest: 8000,
    parse: (link) => void oneNote.parseLink(link),
  },
  'names in paths': {
    pieces: [...' -._/0aAéİß\u0301'.split(''), '062 - ', 'February'],
    longest: 8000,
    parse(name) {
      const names = ['062 - February', name.slice(0, 50), name.slice(-50)];
      assert.ok(names.includes(matchName(name, names, { kind: 'section', nameOf: String }).match));
    },
  },
  'SharePoint links': {
    pieces: [
      ...URL_PIECES,
      'https://',
      'contoso.sharepoint.com',
      '1drv.ms',
      '/sites/',
      '/:w:/r/',
      'id=',
      '_layouts',
    ],
    longest: 8000,
    parse(link) {
      if (sharePoint.looksLikeLink(link)) sharePoint.parseLink(link);
    },
  },
  'search queries': {
    pieces: [...'"“*^:()-+{}a b東\0'.split(''), 'AND', 'NEAR(', 'title:', 'cafe', 'caff '],
    longest: 500,
    parse(query) {
      for (const exact of [false, true]) {
        const found = search(index, {
          phrasings: [query],
          exact,
          listsAll: false,
          reach: () => 'all',
          places: new Places([]),
        });
        for (const hit of found.hits()) assert.ok(found.evidenceFor(hit).snippet);
      }
    },
  },
  'SharePoint queries': {
    pieces: [...'"“*:()-=<a '.split(''), 'AND', 'path:'],
    longest: 8000,
    parse: (query) => assert.match(kqlWords(query).replaceAll(/"[^"]*"/g, ''), /^[^":()=<]*$/),
  },
  cursors: {
    pieces: [...cursor.split('.'), cursor.slice(0, -1), '.', '=', ' ', 'A', token],
    longest: 100_000,
    parse(given) {
      cursors.read(given);
      assert.equal(given.trim(), cursor);
    },
  },
  tokens: {
    pieces: [...token.split('.'), token.slice(1), '.', '=', ' ', 'A', cursor],
    longest: 100_000,
    parse: (given) => assert.equal(tokens.read('access', given) !== undefined, given === token),
  },
};
