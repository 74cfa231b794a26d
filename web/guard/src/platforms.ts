import type { HeaderMap, Platform } from './types';

/** `fetch` and `localStorage`. Pass `credentials: 'include'` for a login cookie on another origin. */
export function browser(options: { credentials?: 'omit' | 'same-origin' | 'include' } = {}): Platform {
  return {
    async send({ url, timeoutMs, ...request }) {
      const abort = new AbortController();
      const timer = setTimeout(() => abort.abort(), timeoutMs);
      try {
        // The page that a redirect leads to, such as a login, says nothing of what became of the request.
        const response = await fetch(url, { ...request, ...options, redirect: 'manual', signal: abort.signal });
        const headers: HeaderMap = {};
        response.headers.forEach((value, name) => {
          headers[name] = value;
        });
        return {
          status: response.type === 'opaqueredirect' ? 302 : response.status,
          headers,
          text: await response.text(),
        };
      } finally {
        clearTimeout(timer);
      }
    },
    storage: {
      get: (name) => localStorage.getItem(name),
      set: (name, value) => localStorage.setItem(name, value),
      remove: (name) => localStorage.removeItem(name),
      names: () => Object.keys(localStorage),
    },
  };
}

/** What the guard uses of a mini program's `wx`. */
export interface Wx {
  // Loose, so that every edition of WeChat's own typings fits.
  request(options: never): unknown;
  getStorageSync(key: string): unknown;
  setStorageSync(key: string, data: string): void;
  removeStorageSync(key: string): void;
  getStorageInfoSync(): { keys: string[] };
}

type WxAnswer = { statusCode: number; header: Record<string, unknown>; data: unknown };

/** `wx.request` and the mini program's storage. */
export function miniProgram(wx: Wx): Platform {
  return {
    send: ({ url, method, headers, body, timeoutMs }) =>
      new Promise((resolve, reject) => {
        const success = ({ statusCode, header, data }: WxAnswer): void => {
          // Android and iOS spell the names differently.
          const lowered: HeaderMap = {};
          for (const [name, value] of Object.entries(header)) lowered[name.toLowerCase()] = String(value);
          resolve({ status: statusCode, headers: lowered, text: String(data) });
        };
        // Any dataType but json leaves the text as it came.
        const options = { url, method, header: headers, data: body, timeout: timeoutMs, dataType: 'text' };
        wx.request({ ...options, success, fail: reject } as never);
      }),
    storage: {
      get: (name) => (wx.getStorageSync(name) as string) || null,
      set: (name, value) => wx.setStorageSync(name, value),
      remove: (name) => wx.removeStorageSync(name),
      names: () => wx.getStorageInfoSync().keys,
    },
  };
}
