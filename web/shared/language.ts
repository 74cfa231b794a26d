// Chinese or English: the reader's own choice, else the browser's. It is fixed until the page loads again.
export type Language = 'zh' | 'en';

const CHOICE = 'orderonce:language';

function storedChoice(): string | null {
  try {
    return localStorage.getItem(CHOICE);
  } catch {
    // The browser blocks storage.
    return null;
  }
}

export const language: Language = (storedChoice() ?? navigator.language).startsWith('zh') ? 'zh' : 'en';
/** For `Intl`, and for `Accept-Language`, by which the server words its errors. */
export const locale: string = language === 'zh' ? 'zh-CN' : 'en';
document.documentElement.lang = locale;

export function switchLanguage(): void {
  localStorage.setItem(CHOICE, language === 'zh' ? 'en' : 'zh');
  location.reload();
}

/** A view's words in the reader's language. `zh` must have exactly the entries of `en`, or tsc fails. */
export function messages<Words>(both: { en: Words; zh: NoInfer<Words> }): Words {
  return both[language];
}
