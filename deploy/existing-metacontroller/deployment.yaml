# Hook requests carry Secrets and here cross the network, so they need TLS and a token.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: terrahook
  namespace: terrahook
spec:
  template:
    spec:
      securityContext: {fsGroup: 65532}
      containers:
        - name: hook
          args:
            - --listen=:8443
            - --metrics-listen=:9090
            - --runner-image=$(RUNNER_IMAGE)
            - --tls-cert=/etc/terrahook/tls/tls.crt
            - --tls-key=/etc/terrahook/tls/tls.key
            - --token-file=/etc/terrahook/token/accepted
          ports:
            - {name: hooks, containerPort: 8443}
          volumeMounts: # No subPath: the kubelet would not update the files.
            - {name: tls, mountPath: /etc/terrahook/tls, readOnly: true}
            - {name: token, mountPath: /etc/terrahook/token, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: terrahook-tls, defaultMode: 0440}
        - name: token
          secret:
            secretName: terrahook-token
            defaultMode: 0440
            items: [{key: accepted, path: accepted}]
