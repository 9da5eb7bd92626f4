import * as values from './values.ts';

interface Setting {
  description: string;
  parse: (text: string) => unknown;
  /** The default, as one would type it. */
  default?: string;
  /** In words, what applies when the default is not one fixed value. Without either, the setting is optional. */
  whenUnset?: string;
}

const generated = 'generated and kept with the local store; required with Firestore';

/** Every environment variable that the product reads. The settings reference is generated from this table. */
export const settings = {
  ONENOTE_CLIENT_ID: {
    description: 'The application (client) id of your Entra app registration. It needs no client secret.',
    parse: values.word,
    whenUnset: 'required',
  },
  ONENOTE_AUTHORITY: {
    description: 'Where to sign in. For an app of one tenant, put the tenant id in place of `common`.',
    parse: values.authorityUrl,
    default: 'https://login.microsoftonline.com/common',
  },
  GRAPH_BASE_URL: {
    description: 'Microsoft Graph. No other origin is ever sent the Graph token. HTTPS unless on loopback.',
    parse: values.baseUrl,
    default: 'https://graph.microsoft.com/v1.0',
  },
  GRAPH_REQUESTS_PER_MINUTE: {
    description: 'The most OneNote requests to send in a minute.',
    parse: values.wholeNumber(1),
    default: '120',
  },
  GRAPH_REQUESTS_PER_HOUR: {
    description: 'The most OneNote requests to send in an hour, over all instances.',
    parse: values.wholeNumber(1),
    default: '400',
  },
  ONENOTE_FILES: {
    description:
      'Folders, `.one`, `.onepkg` or `.zip` files to read in place of an account, parted as in `PATH`. No client id is then needed. `--files` overrides it.',
    parse: values.paths,
  },
  ONENOTE_DATA_DIR: {
    description: 'The folder of the local store and of the generated secrets.',
    parse: values.folder,
    whenUnset: "`onenote-mcp` in the operating system's data folder",
  },
  MCP_PUBLIC_URL: {
    description:
      'The address at which clients reach the server, and its OAuth issuer. HTTPS unless on loopback, with no path or trailing slash.',
    parse: values.origin,
    whenUnset: '`http://localhost:PORT` with the local store; required with Firestore',
  },
  MCP_OAUTH_CLIENT_ID: {
    description: 'The OAuth client id to give Claude. It opens every endpoint.',
    parse: values.word,
    whenUnset: generated,
  },
  MCP_OAUTH_CLIENT_SECRET: {
    description:
      "That client's secret. Without `MCP_OWNER_SIGN_IN`, whoever holds it can approve a connection.",
    parse: values.secret,
    whenUnset: generated,
  },
  MCP_TOKEN_SIGNING_KEY: {
    description: 'Signs tokens, links and cursors. Changing it ends every connection at once.',
    parse: values.secret,
    whenUnset: generated,
  },
  MCP_READER_CLIENT_ID: {
    description: 'A second OAuth client, which opens only the read-only endpoints.',
    parse: values.word,
  },
  MCP_READER_CLIENT_SECRET: {
    description: "The second client's secret. It must differ from the first one's and from the signing key.",
    parse: values.secret,
  },
  MCP_OAUTH_REDIRECT_URIS: {
    description: "Redirect URLs to allow besides Claude's and Claude Code's, separated by commas.",
    parse: values.redirectUris,
  },
  MCP_OWNER_SIGN_IN: {
    description:
      'Approve on the consent page leads through Microsoft, and only the account that signed in first gets access. Set it wherever others can use the client secret.',
    parse: values.boolean,
    default: 'false',
  },
  MCP_READ_ONLY: {
    description: 'Removes every tool that changes OneNote, and asks Microsoft for read scopes only.',
    parse: values.boolean,
    default: 'false',
  },
  MCP_REQUESTS_PER_SECOND: {
    description: 'How many requests one connection may send in a second before it is answered 429.',
    parse: values.wholeNumber(1),
    default: '50',
  },
  MCP_KEEPALIVE_SECRET: {
    description: 'Turns on `POST /keepalive`, which expects it in `X-Keepalive-Secret`.',
    parse: values.secret,
  },
  MIRROR_SYNC_SECRET: {
    description: 'Turns on the `POST /sync` routes, which expect it in `X-Sync-Secret`.',
    parse: values.secret,
  },
  PORT: {
    description: 'The port to listen on. 0 takes any free one.',
    parse: values.wholeNumber(0, 65_535),
    default: '8080',
  },
  HOST: {
    description: 'The address to listen on.',
    parse: values.word,
    whenUnset: '`127.0.0.1` with the local store; `0.0.0.0` with Firestore',
  },
  K_SERVICE: {
    description: 'Set by Cloud Run. It selects Firestore as the store.',
    parse: String,
  },
  GOOGLE_CLOUD_PROJECT: {
    description: "Firestore's project. `bootstrap` into Firestore requires it.",
    parse: values.word,
    whenUnset: "the project that Google's client finds",
  },
  FIRESTORE_CACHE_DOC: {
    description:
      'The document that holds the Microsoft sign-in. Setting it selects Firestore as the store; `bootstrap` into Firestore requires it.',
    parse: values.documentPath,
    default: 'tokencache/msal',
  },
  MIRROR_ROOT_DOC: {
    description: 'The document that holds the choice of notebooks. The mirror lies in its subcollections.',
    parse: values.documentPath,
    default: 'onenoteMirror/default',
  },
  MIRROR_BUCKET: {
    description:
      "The Cloud Storage bucket for the mirror's large values. With Firestore, the mirror needs it.",
    parse: values.bucketName,
  },
  STORAGE_EMULATOR_HOST: {
    description: 'A stand-in for Cloud Storage. No credentials are looked up for it.',
    parse: values.word,
  },
  MIRROR_READ_ENABLED: {
    description: 'Answers reads from the mirror. With `false` every read is live and none starts a refresh.',
    parse: values.boolean,
    whenUnset: '`true` with the local store or a bucket',
  },
  MIRROR_SYNC_REQUEST_BUDGET: {
    description: 'The most OneNote requests in one sync run, from 10 to 350, counting retries and paging.',
    parse: values.wholeNumber(10, 350),
    default: '120',
  },
  MIRROR_REFRESH_SECONDS: {
    description: 'How long reads rely on a finished refresh. With 0, each read refreshes first.',
    parse: values.wholeNumber(0),
    default: '30',
  },
  MIRROR_CACHE_MB: {
    description:
      'The size of the cache of pictures and attachments. When it is full, the oldest go. With 0, none are kept.',
    parse: values.wholeNumber(0),
    default: '2048',
  },
  MIRROR_BACKGROUND_SYNC: {
    description: 'Lets `serve` and `stdio` fill the mirror while they run.',
    parse: values.boolean,
    whenUnset: '`true` with the local store, unless `MIRROR_READ_ENABLED` is `false`',
  },
  MIRROR_SECTION_FILES: {
    description:
      "Fills the mirror from the sections' files whenever the sign-in has a scope that reaches them.",
    parse: values.boolean,
    default: 'true',
  },
  MIRROR_SECTION_FILE_MAX_MB: {
    description: 'A section whose file is larger is left to the OneNote API. From 1 to 2000.',
    parse: values.wholeNumber(1, 2000),
    default: '200',
  },
} satisfies Record<string, Setting>;

type Settings = typeof settings;
type SettingName = keyof Settings;
export type Environment = Record<string, string | undefined>;

type Value<Name extends SettingName> =
  | ReturnType<Settings[Name]['parse']>
  | (Settings[Name] extends { default: string } ? never : undefined);

/** Reads settings and collects their faults. A wrong value reads as its default, so that checking can go on. */
export class SettingsReader {
  readonly #env: Environment;
  readonly #faults = new Map<SettingName, string>();

  constructor(env: Environment) {
    this.#env = env;
  }

  get faults(): string[] {
    return [...this.#faults].map(([name, fault]) => `${name} ${fault}.`);
  }

  has(name: SettingName): boolean {
    return this.#text(name) !== undefined;
  }

  read<Name extends SettingName>(name: Name): Value<Name>;
  read(name: SettingName): unknown {
    const setting: Setting = settings[name];
    const text = this.#text(name);
    try {
      if (text !== undefined) return setting.parse(text);
    } catch (error) {
      if (!(error instanceof values.BadValue)) throw error;
      this.refuse(name, error.message);
    }
    return setting.default === undefined ? undefined : setting.parse(setting.default);
  }

  require(name: SettingName, why: string): void {
    if (!this.has(name)) this.refuse(name, `is required ${why}`);
  }

  refuse(name: SettingName, fault: string): void {
    this.#faults.set(name, fault);
  }

  /** Docker's --env-file and Windows' `set` keep the quotation marks that a shell would take off. */
  #text(name: SettingName): string | undefined {
    return (
      this.#env[name]
        ?.trim()
        .replace(/^(["'])(.*)\1$/s, '$2')
        .trim() || undefined
    );
  }
}
