// A backend with no guard against repeats: each POST /orders makes an order.
//   node shop.mjs [PORT]
import http from 'node:http';

const port = Number(process.argv[2] ?? 9000);
const orders = [];

function serve(request, response) {
  const reply = (status, body) =>
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  const buyer = request.headers.authorization;
  if (request.url !== '/orders') return reply(404, { error: 'no such page' });
  if (request.method !== 'POST')
    return reply(
      200,
      orders.filter((order) => order.buyer === buyer),
    );
  const order = { number: orders.length + 1, buyer };
  orders.push(order);
  // The order is saved, but the answer is slow.
  return setTimeout(() => reply(201, { number: order.number }), 1000);
}

http.createServer(serve).listen(port, '127.0.0.1', () => console.log(`The shop listens on port ${port}.`));
