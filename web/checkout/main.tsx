import '../shared/look.css';
import { render } from 'preact';
import { LanguageSwitch } from '../shared/widgets';

render(
  <main class="card stack">
    <h1>orderonce</h1>
    <LanguageSwitch />
  </main>,
  document.body,
);
