import { tmpdir } from 'node:os';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { SettingsReader, type Environment } from './config/settings.ts';
import { Failure } from './core/failure.ts';
import { MB } from './core/limits.ts';
import type { StoreSettings } from './store/store.ts';

export interface Config {
  clientId: string;
  authority: string;
  graph: { baseUrl: string; perMinute: number; perHour: number };
  readOnly: boolean;
  store: StoreSettings;
  /** Where derived files go. With Firestore it is a temporary folder that lasts as long as the app. */
  dataDir: string;
  mirror: {
    readEnabled: boolean;
    syncRequestBudget: number;
    refreshSeconds: number;
    cacheMegabytes: number;
    backgroundSync: boolean;
    /** OneNote's files on a disk, which are read in place of an account. */
    paths?: string[];
    sectionFiles: boolean;
    sectionFileMaxBytes: number;
  };
  /** Undefined: the generated one. */
  signingKey: string | undefined;
  /** Where generated secrets are kept. */
  secretsFile: string;
}

export interface HttpSettings {
  host: string;
  port: number;
  /** Undefined: localhost, on whichever port is bound. */
  publicUrl: string | undefined;
  onCloudRun: boolean;
  /** What is undefined is generated. */
  client: { id: string | undefined; secret: string | undefined };
  readerClient: { id: string; secret: string } | undefined;
  redirectUris: string[];
  ownerSignIn: boolean;
  requestsPerSecond: number;
  keepaliveSecret: string | undefined;
  syncSecret: string | undefined;
}

export interface ServeConfig extends Config {
  http: HttpSettings;
}

type Purpose = 'serve' | 'bootstrap' | 'tools';

/** Reads the settings that `purpose` needs, and fails with one message that names every wrong one. */
export function readConfig(env: Environment, purpose: 'serve'): ServeConfig;
export function readConfig(env: Environment, purpose: Purpose): Config;
export function readConfig(env: Environment, purpose: Purpose): Config | ServeConfig {
  const settings = new SettingsReader(env);
  const paths = purpose === 'bootstrap' ? undefined : settings.read('ONENOTE_FILES');
  if (!paths)
    settings.require('ONENOTE_CLIENT_ID', 'to sign in: the application (client) id of your Entra app');
  const home = settings.read('ONENOTE_DATA_DIR') ?? envPaths('onenote-mcp', { suffix: '' }).data;
  const onDisk = paths && readingFiles(paths, home);
  const store = onDisk?.store ?? readStore(settings, home);
  if (purpose === 'bootstrap' && store.kind === 'firestore') {
    for (const name of ['FIRESTORE_CACHE_DOC', 'GOOGLE_CLOUD_PROJECT'] as const) {
      settings.require(
        name,
        'to bootstrap into Firestore, so that the sign-in cannot land in the wrong place',
      );
    }
  }

  const config = {
    clientId: settings.read('ONENOTE_CLIENT_ID') ?? '',
    authority: settings.read('ONENOTE_AUTHORITY'),
    graph: {
      baseUrl: settings.read('GRAPH_BASE_URL'),
      perMinute: settings.read('GRAPH_REQUESTS_PER_MINUTE'),
      perHour: settings.read('GRAPH_REQUESTS_PER_HOUR'),
    },
    readOnly: settings.read('MCP_READ_ONLY') || paths !== undefined,
    store,
    dataDir:
      onDisk?.dataDir ??
      (store.kind === 'local' ? home : join(tmpdir(), `onenote-mcp-${crypto.randomUUID()}`)),
    mirror: { ...readMirror(settings, store), ...(paths && { paths, readEnabled: true }) },
    signingKey: purpose === 'bootstrap' ? undefined : settings.read('MCP_TOKEN_SIGNING_KEY'),
    secretsFile: join(onDisk?.store.dataDir ?? home, 'secrets.json'),
    ...(purpose === 'serve' && { http: readHttp(settings, store) }),
  };

  const { faults } = settings;
  if (faults.length === 0) return config;
  const heading = faults.length === 1 ? 'One setting is wrong:' : `${faults.length} settings are wrong:`;
  throw new Failure(
    'bad_settings',
    [heading, ...faults].join('\n  '),
    'Correct the environment and run the command again; docs/settings.md describes each variable.',
  );
}

/** Apart from an account's data. Each list of paths has a mirror of its own, and all share the transcripts. */
function readingFiles(paths: string[], home: string) {
  const folder = join(home, 'files');
  // An import would load it before `/health` is answered, which takes 15 ms.
  const { hash } = process.getBuiltinModule('node:crypto');
  const name = hash('sha256', JSON.stringify(paths.toSorted()), 'hex').slice(0, 16);
  const store = {
    kind: 'local',
    dataDir: folder,
    accountRoot: 'user/default',
    mirrorRoot: `mirrors/${name}`,
  } as const;
  return { store, dataDir: join(folder, name) };
}

function readStore(settings: SettingsReader, dataDir: string): StoreSettings {
  const roots = {
    accountRoot: settings.read('FIRESTORE_CACHE_DOC'),
    mirrorRoot: settings.read('MIRROR_ROOT_DOC'),
  };
  if (`${roots.accountRoot}/`.startsWith(`${roots.mirrorRoot}/`)) {
    settings.refuse('MIRROR_ROOT_DOC', 'must not be, or contain, the document of FIRESTORE_CACHE_DOC');
  }
  if (!settings.has('K_SERVICE') && !settings.has('FIRESTORE_CACHE_DOC')) {
    return { kind: 'local', dataDir, ...roots };
  }
  return {
    kind: 'firestore',
    projectId: settings.read('GOOGLE_CLOUD_PROJECT'),
    bucket: settings.read('MIRROR_BUCKET'),
    storageEmulatorHost: settings.read('STORAGE_EMULATOR_HOST'),
    ...roots,
  };
}

function readMirror(settings: SettingsReader, store: StoreSettings): Config['mirror'] {
  const local = store.kind === 'local';
  const readEnabled = settings.read('MIRROR_READ_ENABLED') ?? (local || settings.has('MIRROR_BUCKET'));
  if (!local && readEnabled) {
    settings.require('MIRROR_BUCKET', 'with Firestore when MIRROR_READ_ENABLED is true');
  }
  return {
    readEnabled,
    syncRequestBudget: settings.read('MIRROR_SYNC_REQUEST_BUDGET'),
    refreshSeconds: settings.read('MIRROR_REFRESH_SECONDS'),
    cacheMegabytes: settings.read('MIRROR_CACHE_MB'),
    backgroundSync: settings.read('MIRROR_BACKGROUND_SYNC') ?? (local && readEnabled),
    sectionFiles: settings.read('MIRROR_SECTION_FILES'),
    sectionFileMaxBytes: settings.read('MIRROR_SECTION_FILE_MAX_MB') * MB,
  };
}

function readHttp(settings: SettingsReader, store: StoreSettings): HttpSettings {
  if (store.kind === 'firestore') {
    const names = [
      'MCP_PUBLIC_URL',
      'MCP_OAUTH_CLIENT_ID',
      'MCP_OAUTH_CLIENT_SECRET',
      'MCP_TOKEN_SIGNING_KEY',
    ] as const;
    for (const name of names) settings.require(name, 'to serve with Firestore');
    if (settings.has('MIRROR_SYNC_SECRET')) {
      settings.require('MIRROR_BUCKET', 'with Firestore when MIRROR_SYNC_SECRET is set');
    }
  }
  const ownerSignIn = settings.read('MCP_OWNER_SIGN_IN');
  if (ownerSignIn && settings.has('ONENOTE_FILES')) {
    settings.refuse(
      'MCP_OWNER_SIGN_IN',
      'cannot be true with --files or ONENOTE_FILES: files have no Microsoft account for the owner to sign in to',
    );
  }
  return {
    host: settings.read('HOST') ?? (store.kind === 'local' ? '127.0.0.1' : '0.0.0.0'),
    port: settings.read('PORT'),
    publicUrl: settings.read('MCP_PUBLIC_URL'),
    onCloudRun: settings.has('K_SERVICE'),
    client: { id: settings.read('MCP_OAUTH_CLIENT_ID'), secret: settings.read('MCP_OAUTH_CLIENT_SECRET') },
    readerClient: readReaderClient(settings),
    redirectUris: settings.read('MCP_OAUTH_REDIRECT_URIS') ?? [],
    ownerSignIn,
    requestsPerSecond: settings.read('MCP_REQUESTS_PER_SECOND'),
    keepaliveSecret: settings.read('MCP_KEEPALIVE_SECRET'),
    syncSecret: settings.read('MIRROR_SYNC_SECRET'),
  };
}

function readReaderClient(settings: SettingsReader): HttpSettings['readerClient'] {
  if (!settings.has('MCP_READER_CLIENT_ID') && !settings.has('MCP_READER_CLIENT_SECRET')) return undefined;
  settings.require('MCP_READER_CLIENT_ID', 'when MCP_READER_CLIENT_SECRET is set');
  settings.require('MCP_READER_CLIENT_SECRET', 'when MCP_READER_CLIENT_ID is set');
  const id = settings.read('MCP_READER_CLIENT_ID');
  const secret = settings.read('MCP_READER_CLIENT_SECRET');
  if (id && id === settings.read('MCP_OAUTH_CLIENT_ID')) {
    settings.refuse('MCP_READER_CLIENT_ID', 'must differ from MCP_OAUTH_CLIENT_ID');
  }
  for (const stronger of ['MCP_OAUTH_CLIENT_SECRET', 'MCP_TOKEN_SIGNING_KEY'] as const) {
    if (secret && secret === settings.read(stronger)) {
      settings.refuse('MCP_READER_CLIENT_SECRET', `must differ from ${stronger}, which opens every endpoint`);
    }
  }
  return id && secret ? { id, secret } : undefined;
}
